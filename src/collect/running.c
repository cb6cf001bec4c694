// SPDX-License-Identifier: GPL-2.0
#include "collect/running.h"

#include "collect/frames.h"
#include "util/base.h"

/* Finding a stack means walking every task, which is worth it only for an atom this old. */
#define WORTH_A_STACK_NS (100 * NS_PER_MS)

static int compare_sleepers(const void *left, const void *right)
{
	const struct sleeper *a = left, *b = right;

	return COMPARE(a->item.thread.pid, b->item.thread.pid);
}

struct sleepers {
	struct sleeper *all; /* NULL until needed */
	size_t count;
};

static const struct sleeper *find_sleeper(struct sleepers *sleepers, const struct tracer *tracer,
					  int tid)
{
	struct sleeper wanted = { .item.thread.pid = tid };

	if (!sleepers->all) {
		sleepers->all = tracer_iterate(tracer->sleepers_link, &sleepers->count);
		sleepers->count /= sizeof(wanted);
		qsort(sleepers->all, sleepers->count, sizeof(wanted), compare_sleepers);
	}
	return bsearch(&wanted, sleepers->all, sleepers->count, sizeof(wanted), compare_sleepers);
}

static void add_flight(struct ledger *ledger, struct interval *interval,
		       const struct open_atom *atom, struct sleepers *sleepers, uint64_t now_ns)
{
	const struct tracer *tracer = ledger->tracer;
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
	/* The worker itself knows best: it may have been adopted late, or its exit been missed. */
	if (sleeper ? atom->in_worker && !sleeper->item.name.func : !atom->row)
		return;

	if (atom->row) {
		flight.work = work_under(ledger->accounts[atom->row].work, 0);
	} else {
		struct name name = sleeper->item.name;

		name.class = CLASS_WORKQUEUE;
		flight.work = names_work(ledger->names, &name);
		flight.cpu = sleeper->item.cpu;
		flight.thread = names_task(&sleeper->item.thread);
	}
	if (sleeper)
		flight.stack = symbols_stack(&ledger->names->symbols, sleeper->stack);
	interval_add_flight(interval, &flight);
	work_release(flight.work);
	free(flight.stack);
}

static bool is_on_a_cpu(const struct tracer *tracer, int tid)
{
	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++)
		if (LOAD(tracer->cpus[cpu].context.thread.pid) == (uint32_t)tid)
			return true;
	return false;
}

/* Credits an atom's CPU time, and says whether it is one to list. */
static bool account_for(struct ledger *ledger, const struct open_atom *atom, enum reading_kind kind)
{
	const struct settings *settings = &ledger->tracer->settings;
	const struct account *account;

	if (!atom->row)
		return (settings->shown & CLASS_BIT(CLASS_WORKQUEUE)) &&
		       !(settings->task_wants & WANT_FILTER) &&
		       !is_on_a_cpu(ledger->tracer, atom->thread.pid);
	account = ledger_account(ledger, atom->row);
	if (!account)
		return false;
	ledger_add_running(ledger, atom->row, kind == READING_MIDWAY ? 0 : atom->cpu_ns);
	return account->shown && atom->class != CLASS_SCHED;
}

/*
 * Rows are read before frames, so no atom counts as both finished and running. One that finishes
 * in between would count as neither, so frames are also read first, to know which rows to revisit.
 */
void running_read(struct ledger *ledger, struct interval *interval, enum reading_kind kind,
		  uint64_t now_ns)
{
	struct open_atoms before = frames_on_cpus(ledger->tracer, now_ns), after;
	struct sleepers sleepers = { 0 };

	ledger_read_rows(ledger, interval, now_ns);
	after = frames_anywhere(ledger->tracer, now_ns);
	for (size_t i = 0; i < before.count; i++)
		if (!frames_include(&after, &before.all[i]) &&
		    ledger_account(ledger, before.all[i].row))
			ledger_read_row(ledger, before.all[i].row, interval, now_ns);
	for (size_t i = 0; i < after.count; i++)
		if (account_for(ledger, &after.all[i], kind) && kind == READING_LAST)
			add_flight(ledger, interval, &after.all[i], &sleepers, now_ns);
	free(before.all);
	free(after.all);
	free(sleepers.all);
}
