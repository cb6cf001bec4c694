// SPDX-License-Identifier: GPL-2.0
#include "collect/past.h"

#include <stdlib.h>

#include "collect/names.h"
#include "util/base.h"

/* The state of one pass over a CPU's records, which goes forwards in time. */
struct reading {
	struct past *past;
	struct cpu_past *cpu_past;
	int cpu;
	uint64_t switched_ns; /* the last switch */
	struct record task;   /* the last record of the current task, if it has had one */
	uint64_t task_since_ns;
};

static void add_slice(struct reading *reading, struct slice slice)
{
	slice.cpu = reading->cpu;
	slice.end_ns = MIN(slice.end_ns, reading->past->to_ns);
	if (slice.start_ns < slice.end_ns && slice.end_ns > reading->past->from_ns)
		*APPEND(reading->cpu_past->slices, reading->cpu_past->nr_slices) = slice;
}

static void add_work(struct reading *reading, const struct record *record)
{
	const struct past_names *names = &reading->past->names;

	add_slice(reading,
		  (struct slice){ .start_ns = MAX(record->start_ns, reading->switched_ns),
				  .end_ns = record->ns,
				  .entered_ns = record->start_ns,
				  .who.work = names->work(names->context, record->row, record->ns),
				  .is_part = record->is_part });
}

static void end_task(struct reading *reading)
{
	const struct record *task = &reading->task;
	struct task_id id = { .pid = task->pid, .words = { task->words[0], task->words[1] } };

	add_slice(reading, (struct slice){ .start_ns = reading->task_since_ns,
					   .end_ns = task->ns,
					   .who.task = names_task(&id),
					   .is_task = true });
	reading->task_since_ns = task->ns;
	reading->task = (struct record){ 0 };
}

/* Returns whether the window has been read to its end. */
static bool take_record(struct reading *reading, const struct record *record)
{
	enum record_kind kind = record_kind(record);
	bool is_after = record->ns >= reading->past->to_ns;

	/* An atom that was under way at an earlier tick has a later record too. */
	if (kind == RECORD_WORK || (kind == RECORD_OPEN && is_after))
		add_work(reading, record);
	if ((kind != RECORD_SWITCH && kind != RECORD_TASK) || record->ns < reading->task_since_ns)
		return false;
	/* The kernel has withheld a switch, so the time since goes to the task that came after. */
	if (reading->task.ns && record_tid(&reading->task) != record_tid(record))
		end_task(reading);
	reading->task = *record;
	if (kind == RECORD_SWITCH)
		reading->switched_ns = record->ns;
	if (kind == RECORD_SWITCH || is_after)
		end_task(reading);
	return is_after;
}

/* An atom that seemed to be under way may have ended before the records were read. */
static bool has_ended(const struct cpu_past *cpu, const struct record *open)
{
	for (size_t i = 0; record_kind(open) == RECORD_OPEN && i < cpu->nr_slices; i++)
		if (cpu->slices[i].entered_ns == open->start_ns &&
		    cpu->slices[i].is_part == open->is_part)
			return true;
	return false;
}

static void read_slices(struct past *past, struct cpu_past *cpu_past, int cpu)
{
	struct reading reading = { .past = past, .cpu_past = cpu_past, .cpu = cpu };
	struct record present[NR_FRAMES], record;
	/* In this order, a switch that comes between the two is among the records. */
	size_t nr_present = cpu_log_present(&past->logs[cpu], past->to_ns, present);
	struct log_cursor cursor = cpu_log_seek(&past->logs[cpu], past->from_ns);
	bool is_done = false;

	while (!is_done && cpu_log_next(&cursor, &record)) {
		is_done = take_record(&reading, &record);
		past->cost++;
	}
	for (size_t i = 0; !is_done && i < nr_present; i++)
		if (!has_ended(cpu_past, &present[i]))
			take_record(&reading, &present[i]);

	cpu_past->since_ns = MAX(cursor.since_ns, past->from_ns);
	for (size_t i = 0; i < cpu_past->nr_slices; i++)
		cpu_past->slices[i].start_ns =
			MAX(cpu_past->slices[i].start_ns, cpu_past->since_ns);
	cpu_past->nr_slices = slices_nest(cpu_past->slices, cpu_past->nr_slices);
}

/* Adds segments from *at_ns until this time, for an open slice and then for those around it. */
static void add_segments(struct cpu_past *cpu, int open, uint64_t *at_ns, uint64_t until_ns)
{
	for (; open != NO_PARENT && *at_ns < until_ns; open = cpu->slices[open].parent) {
		uint64_t end_ns = MIN(cpu->slices[open].end_ns, until_ns);

		if (end_ns <= *at_ns)
			continue;
		*APPEND(cpu->segments, cpu->nr_segments) = (struct segment){ *at_ns, end_ns, open };
		*at_ns = end_ns;
	}
	*at_ns = until_ns;
}

struct cpu_past *past_of_cpu(struct past *past, int cpu)
{
	struct cpu_past *read;
	uint64_t at_ns = 0;

	if (!past->cpus)
		past->cpus = xcalloc(past->nr_cpus, sizeof(struct cpu_past *));
	if (past->cpus[cpu])
		return past->cpus[cpu];
	read = past->cpus[cpu] = xcalloc(1, sizeof(*read));
	read_slices(past, read, cpu);
	for (size_t i = 0; i <= read->nr_slices; i++)
		add_segments(read, (int)i - 1, &at_ns,
			     i < read->nr_slices ? read->slices[i].start_ns : past->to_ns);
	read->stacks =
		cpu_log_stacks(&past->logs[cpu], past->from_ns, past->to_ns, &read->nr_stacks);
	return read;
}

void past_free(struct past *past)
{
	for (int cpu = 0; past->cpus && cpu < past->nr_cpus; cpu++) {
		if (!past->cpus[cpu])
			continue;
		free(past->cpus[cpu]->slices);
		free(past->cpus[cpu]->segments);
		free(past->cpus[cpu]->stacks);
		free(past->cpus[cpu]);
	}
	free(past->cpus);
	past->cpus = NULL;
}

size_t past_segment_after(const struct cpu_past *cpu, uint64_t ns)
{
	size_t low = 0, high = cpu->nr_segments;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (cpu->segments[middle].end_ns <= ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct slice *past_slice_before(const struct cpu_past *cpu, uint64_t ns)
{
	size_t at = past_segment_after(cpu, ns - 1);

	if (at == cpu->nr_segments || cpu->segments[at].start_ns >= ns)
		return NULL;
	return &cpu->slices[cpu->segments[at].slice];
}

const struct slice *past_parent(const struct cpu_past *cpu, const struct slice *slice)
{
	return slice->parent == NO_PARENT ? NULL : &cpu->slices[slice->parent];
}

const struct recorded_stack *past_sleep_until(const struct cpu_past *cpu, uint64_t ns)
{
	for (size_t i = 0; i < cpu->nr_stacks; i++)
		if (cpu->stacks[i].ns == ns && stack_is_of_sleep(cpu->stacks[i].kind))
			return &cpu->stacks[i];
	return NULL;
}
