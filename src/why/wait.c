// SPDX-License-Identifier: GPL-2.0
#include "why/wait.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "view/pauses.h"
#include "why/explain.h"

/* A task holds the CPU inside the kernel if this much of the waiting behind it found it there. */
#define IN_KERNEL_FRACTION 0.95

/* What had this much of a CPU is taken to hold up whatever is still waiting there. */
#define HOG_FRACTION 0.8

/* A timer that is late by less than this is not counted towards LIMIT_OFTEN_LATE. */
#define LATE_NS (2 * NS_PER_MS)

/* Many slightly late timers may only be a busy hypervisor, so they rank below what is certain. */
#define OFTEN_LATE_WEIGHT 0.1

/* No limit is lower, so shorter delays need no closer look. */
#define SHORTEST_NS NS_PER_MS

/* A holder is looked for on the CPUs of this many unfinished waits, the oldest first. */
#define MAX_PENDING 256

/* The time that a row waited behind one task: in all, and while that task ran kernel code. */
struct time_behind {
	uint64_t ns;
	uint64_t in_kernel_ns;
};

static struct time_behind time_behind(const struct row *row, const struct task *task)
{
	struct time_behind time = { 0 };

	for_each_entry(entry, row ? row->profile : NULL, PROFILE_DELAY) {
		if (entry->holder.work.name ||
		    strncmp(entry->holder.task.comm, task->comm, COMM_LEN))
			continue;
		time.ns += entry->ns;
		time.in_kernel_ns += is_kernel_stack(entry->stack) ? entry->ns : 0;
	}
	return time;
}

/* A holder's stack is one sample, and any program is caught in a system call now and then. */
static bool holds_in_kernel(const struct wait *wait)
{
	const struct blame *holder = &wait->max.holder->blame;
	struct time_behind time = time_behind(wait->row, &holder->source.task);

	return is_kernel_stack(holder->source_stack) && !is_idle_task(&holder->source.task) &&
	       (wait->is_timer ||
		(double)time.in_kernel_ns >= IN_KERNEL_FRACTION * (double)time.ns);
}

/* An item that is asleep has no CPU to hold, but it still holds its queue. */
static bool holds_the_queue(const struct evidence *evidence, const struct wait *wait)
{
	const struct source *holder = &wait->max.holder->blame.source;
	const struct row *group;

	if (holder->work.class != wait->work->class)
		return false;
	if (is_work_named(wait->work, holder))
		return true;
	group = group_of(evidence,
			 &(struct work){ .class = holder->work.class, .name = holder->work.name });
	return group && group->cpu_ns < group->run.total_ns / 2;
}

static enum wait_cause cause_of(const struct evidence *evidence, const struct wait *wait)
{
	const struct blame *holder = wait->max.holder ? &wait->max.holder->blame : NULL;

	if (holder && holder->source.work.name)
		return !wait->is_timer && holds_the_queue(evidence, wait) ? CAUSE_QUEUE
									  : CAUSE_KERNEL;
	if (holder && holds_in_kernel(wait))
		return CAUSE_KERNEL;
	return wait->is_timer ? CAUSE_PAUSE : CAUSE_OTHER;
}

static uint64_t count_from(const struct figure *figure, uint64_t least_ns, uint64_t *total_ns)
{
	const struct histogram *histogram = &figure->histogram;
	uint64_t count = 0;

	*total_ns = 0;
	for (unsigned int i = 0; i < histogram->length; i++) {
		uint64_t low_ns = bucket_low_ns(histogram->first + i);

		count += low_ns >= least_ns ? histogram->counts[i] : 0;
		*total_ns += low_ns >= least_ns ? histogram->counts[i] * low_ns : 0;
	}
	return count;
}

uint64_t count_similar_delays(const struct row *row)
{
	uint64_t total_ns;

	return count_from(&row->delay, row->delay.max.ns / 2, &total_ns);
}

/* The fraction of the run that a row's timer was late for, if that was mostly on this stack. */
static double late_in(const struct evidence *evidence, const struct row *row, const char *stack)
{
	uint64_t late_ns, there_ns = 0;

	count_from(&row->delay, LATE_NS, &late_ns);
	if (!reaches(evidence, LIMIT_OFTEN_LATE, fraction_of_run(evidence, late_ns)))
		return 0;
	for_each_entry(entry, row->profile, PROFILE_DELAY)
		if (entry->stack && !strcmp(entry->stack, stack))
			there_ns += entry->ns;
	return there_ns > late_ns / 2 ? fraction_of_run(evidence, late_ns) : 0;
}

/* Rows are split by task, so short-lived processes show only in the sum of them all. */
static double often_late(const struct evidence *evidence, const struct wait *wait)
{
	const char *stack = wait->max.holder->blame.source_stack ?: "";
	double fraction = late_in(evidence, wait->row, stack);

	return fraction > 0 ? fraction : late_in(evidence, group_of(evidence, wait->work), stack);
}

static double score_if(const struct evidence *evidence, enum limit limit, double value)
{
	return reaches(evidence, limit, value) ? times_limit(limit, value) : 0;
}

/* Tasks that share a CPU are the scheduler's ordinary business, unless the user asks about one. */
static double score_of_task(const struct evidence *evidence, const struct wait *wait)
{
	double fraction = wait->row ? fraction_of_run(evidence, wait->row->delay.total_ns) : 0;
	double longest = reaches(evidence, LIMIT_TASK_WAIT, (double)wait->max.ns)
				 ? times_limit(LIMIT_STALLED, (double)wait->max.ns)
				 : 0;

	return evidence->of_tasks ? MAX(longest, score_if(evidence, LIMIT_TASK_WAITS, fraction))
				  : 0;
}

/* Zero if the wait reaches no limit. */
static double score_of(const struct evidence *evidence, const struct wait *wait)
{
	enum work_class class = wait->work->class;
	double ns = (double)wait->max.ns, score = 0;

	if (wait->cause == CAUSE_PAUSE)
		return score_if(evidence, LIMIT_PAUSED, ns);
	if (wait->is_timer)
		return score_if(evidence, LIMIT_LATE, ns)
			       ?: OFTEN_LATE_WEIGHT * score_if(evidence, LIMIT_OFTEN_LATE,
							       often_late(evidence, wait));
	if (wait->cause == CAUSE_KERNEL)
		score = score_if(evidence, LIMIT_STALLED, ns);
	if (!class_has(class, IS_KERNEL_WORK))
		return MAX(score, score_of_task(evidence, wait));
	/* Some kernel threads have the lowest priority, and are meant to wait. */
	return MAX(score,
		   score_if(evidence,
			    class_has(class, IS_TASK) ? LIMIT_STARVED_THREAD : LIMIT_STARVED, ns));
}

static bool involves_tracer(const struct wait *wait)
{
	return (wait->max.holder && is_tracer(&wait->max.holder->blame.source.task) &&
		wait->cause != CAUSE_PAUSE) ||
	       (class_has(wait->work->class, IS_TASK) && is_tracer(&wait->work->blame.task));
}

static void add_if_long(const struct evidence *evidence, struct waits *waits, struct wait wait)
{
	if (!wait.work->name || work_is_part(wait.work) || wait.max.ns < SHORTEST_NS)
		return;
	wait.cause = cause_of(evidence, &wait);
	wait.score = score_of(evidence, &wait);
	if (wait.score <= 0 || involves_tracer(&wait))
		return;
	if (wait.max.holder)
		work_hold(wait.max.holder);
	*APPEND(waits->all, waits->count) = wait;
}

static const struct work *holder_from_group(const struct evidence *evidence,
					    const struct row *group)
{
	const struct work *work = group_example(evidence, group->work), *interned;
	struct work holder = { 0 };
	double fraction;
	char *stack = hottest_stack(group->profile, PROFILE_CPU, &fraction);

	if (class_has(work->class, IS_KERNEL_WORK)) {
		holder.blame.source.work = (struct work_ref){ work->class, work->name };
	} else {
		holder.blame.source.task.pid = work->blame.task.pid ?: MAX(work->number, 0);
		snprintf(holder.blame.source.task.comm, COMM_LEN, "%s", work->name);
	}
	if (is_kernel_stack(stack) && fraction >= HOG_FRACTION)
		holder.blame.source_stack = stack;
	interned = work_intern(&holder);
	free(stack);
	return interned;
}

/* A wait has no holder until it ends. What had nearly all of that CPU's time stands in for one. */
static const struct work *hog_of(const struct evidence *evidence, int cpu)
{
	for_each_row(group, &evidence->groups.interval) {
		struct cpu_share share = busiest_share(group, NO_CPU);

		if (cpu != NO_CPU && share.cpu == cpu && !work_is_part(group->work) &&
		    fraction_of_run(evidence, share.cpu_ns) >= HOG_FRACTION)
			return holder_from_group(evidence, group);
	}
	return NULL;
}

static void add_pending(const struct evidence *evidence, struct waits *waits,
			const struct flight *flight)
{
	const struct interval *report = evidence->report;
	struct wait wait = { .work = flight->work, .at_least = flight->at_least };

	wait.max = (struct maximum){ .ns = flight->age_ns,
				     .start_ns =
					     report->start_ns + report->elapsed_ns - flight->age_ns,
				     .cpu = flight->cpu,
				     .holder = hog_of(evidence, flight->cpu) };
	add_if_long(evidence, waits, wait);
	work_release(wait.max.holder);
}

static int compare_waits(const void *left, const void *right)
{
	const struct wait *a = left, *b = right;

	return COMPARE(b->is_timer, a->is_timer) ?: COMPARE(b->score, a->score) ?:
	       COMPARE(b->max.ns, a->max.ns) ?: strcmp(a->work->name, b->work->name);
}

struct waits waits_gather(const struct evidence *evidence)
{
	const struct interval *report = evidence->report;
	struct waits waits = { 0 };

	for_each_row(row, report)
		add_if_long(evidence, &waits,
			    (struct wait){ row->work, row, row->delay.max,
					   .is_timer = row_is_timer_interrupt(row) });
	for (size_t i = 0; i < MIN(report->nr_flights, MAX_PENDING); i++)
		if (report->flights[i].state == FLIGHT_PENDING &&
		    flight_is_stuck(&report->flights[i]))
			add_pending(evidence, &waits, &report->flights[i]);
	if (waits.count)
		qsort(waits.all, waits.count, sizeof(*waits.all), compare_waits);
	return waits;
}

void waits_free(struct waits *waits)
{
	for (size_t i = 0; i < waits->count; i++)
		work_release(waits->all[i].max.holder);
	free(waits->all);
}
