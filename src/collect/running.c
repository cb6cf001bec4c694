// SPDX-License-Identifier: GPL-2.0
#include "collect/running.h"

#include <errno.h>
#include <string.h>

#include "collect/frames.h"
#include "collect/stacks.h"
#include "util/base.h"

/* Finding a stack means walking every task, which is worth it only for an atom this old. */
#define WORTH_A_STACK_NS (100 * NS_PER_MS)

static int compare_sleepers(const void *left, const void *right)
{
	const struct sleeper *a = left, *b = right;

	return COMPARE(a->item.thread.pid, b->item.thread.pid);
}

struct sleepers {
	struct sleeper *all;
	size_t count;
	bool listed;
};

static const struct sleeper *find_sleeper(struct sleepers *sleepers, const struct tracer *tracer,
					  int tid)
{
	struct sleeper wanted = { .item.thread.pid = tid };

	if (!sleepers->listed && tracer->sleepers_link) {
		sleepers->listed = true;
		sleepers->all = tracer_iterate(tracer->sleepers_link, &sleepers->count);
		sleepers->count /= sizeof(wanted);
		if (sleepers->all)
			qsort(sleepers->all, sleepers->count, sizeof(wanted), compare_sleepers);
		else
			log_note(
				"stuck work may be missing, or lack its stack: cannot list threads: %s",
				strerror(errno));
	}
	if (!sleepers->all)
		return NULL;
	return bsearch(&wanted, sleepers->all, sleepers->count, sizeof(wanted), compare_sleepers);
}

static void add_flight(struct row_reader *reader, struct interval *interval,
		       const struct open_atom *atom, struct sleepers *sleepers, uint64_t now_ns)
{
	const struct tracer *tracer = reader->tracer;
	bool at_least = !atom->row || (atom->flags & FRAME_UNTIMED);
	struct flight flight = {
		.state = FLIGHT_RUNNING,
		.count = 1,
		.age_ns = now_ns - (at_least ? tracer->since_ns : atom->start_ns),
		.at_least = at_least,
		.cpu = atom->cpu,
		.thread = atom->thread,
	};
	const struct sleeper *sleeper = NULL;

	if (atom->parked && (at_least || flight.age_ns > WORTH_A_STACK_NS))
		sleeper = find_sleeper(sleepers, tracer, atom->thread.pid);
	/* The thread may say that it has finished: it was adopted late, or its exit was missed. */
	if (sleeper ? atom->ask_thread && !sleeper->in_work : !atom->row)
		return;
	if (!atom->row && !(tracer->settings.shown & CLASS_BIT(sleeper->item.name.class)))
		return;

	if (atom->row) {
		flight.work = work_under(reader->states[atom->row].work, 0);
	} else {
		flight.work = names_work(reader->names, &sleeper->item.name);
		flight.cpu = sleeper->item.cpu;
		flight.thread = names_task(&sleeper->item.thread);
	}
	if (sleeper)
		flight.stack = stacks_text(&reader->names->symbols,
					   &(struct raw_stack){ sleeper->stack, STACK_FRAMES,
								STACK_OF_SLEEPER, STACK_IS_FRESH });
	interval_add_flight(interval, &flight);
	work_release(flight.work);
	free(flight.stack);
}

static bool is_on_a_cpu(const struct tracer *tracer, int tid)
{
	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++)
		if (LOAD(tracer_cpu(tracer, cpu)->context.thread.pid) == (uint32_t)tid)
			return true;
	return false;
}

/* Credits an atom's CPU time, and says whether it is one to list. */
static bool credit_running(struct row_reader *reader, const struct open_atom *atom,
			   enum reading_kind kind)
{
	const struct settings *settings = &reader->tracer->settings;
	const struct row_state *state;

	if (!atom->row)
		return (settings->shown & classes_with(HAS_OWN_THREADS)) &&
		       !(settings->task_wants & WANT_FILTER) &&
		       !is_on_a_cpu(reader->tracer, atom->thread.pid);
	state = row_reader_state(reader, atom->row);
	if (!state)
		return false;
	row_reader_add_running(reader, atom->row, kind == READING_MIDWAY ? 0 : atom->cpu_ns);
	/*
	 * If this slice turns out to have been another task's, that one gets only the rest of it.
	 */
	if (kind != READING_MIDWAY && class_has(atom->class, IS_TASK)) {
		struct cpu_state *cpu = tracer_cpu(reader->tracer, atom->cpu);

		STORE(cpu->reported_slice.cpu_ns, atom->cpu_ns);
		STORE(cpu->reported_slice.start_ns, atom->start_ns);
	}
	return state->shown && !class_has(atom->class, IS_TASK);
}

/*
 * Rows are read before frames, so no atom counts as both finished and running. One that finishes
 * in between would count as neither, so frames are also read first, to know which rows to revisit.
 */
void running_read(struct row_reader *reader, struct interval *interval, enum reading_kind kind,
		  uint64_t now_ns)
{
	struct open_atoms before = frames_on_cpus(reader->tracer, now_ns), after;
	struct sleepers sleepers = { 0 };

	row_reader_read_all(reader, interval, now_ns);
	after = frames_anywhere(reader->tracer, now_ns);
	for (size_t i = 0; i < before.count; i++)
		if (!frames_include(&after, &before.all[i]) &&
		    row_reader_state(reader, before.all[i].row))
			row_reader_read(reader, before.all[i].row, interval, now_ns);
	for (size_t i = 0; i < after.count; i++)
		if (credit_running(reader, &after.all[i], kind) && kind == READING_LAST)
			add_flight(reader, interval, &after.all[i], &sleepers, now_ns);
	free(before.all);
	free(after.all);
	free(sleepers.all);
}
