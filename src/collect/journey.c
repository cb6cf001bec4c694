// SPDX-License-Identifier: GPL-2.0
#include "collect/journey.h"

#include <stdlib.h>

#include "util/base.h"

/* To look at a record takes far less than to make a slice of it. */
#define RECORDS_PER_COST 16

/* A switch away from a thread, its wake-up or its move, and the CPU whose ring had it. */
struct event {
	struct record record;
	int cpu;
};

/* The walk goes backwards in time. */
struct walk {
	struct past *past;
	const struct journey_end *end;
	struct journey journey;
	uint32_t tid;
	int cpu;
	uint64_t at_ns;
	struct event *events; /* of that thread, in order, up to the walk's time */
	size_t nr_events;
	bool has_events;
};

static int compare_events(const void *left, const void *right)
{
	return COMPARE(((const struct event *)left)->record.ns,
		       ((const struct event *)right)->record.ns);
}

static bool is_event_of(const struct walk *walk, const struct record *record)
{
	enum record_kind kind = record_kind(record);

	if (record_tid(record) != walk->tid || record->ns < walk->end->from_ns)
		return false;
	if (kind == RECORD_MOVE)
		return record->from_cpu < (uint32_t)walk->past->nr_cpus;
	return kind == RECORD_SWITCH || (kind == RECORD_WAKE && !walk->end->is_task);
}

/* Any CPU may wake or move a thread, so this reads them all. */
static void find_events(struct walk *walk)
{
	uint64_t nr_read = 0;

	walk->nr_events = 0;
	for (int cpu = 0; cpu < walk->past->nr_cpus; cpu++) {
		struct log_cursor cursor = cpu_log_seek(&walk->past->logs[cpu], walk->end->from_ns);
		struct record record;

		for (; cpu_log_next(&cursor, &record) && record.ns <= walk->at_ns; nr_read++)
			if (is_event_of(walk, &record))
				*APPEND(walk->events, walk->nr_events) =
					(struct event){ record, cpu };
	}
	if (walk->nr_events)
		qsort(walk->events, walk->nr_events, sizeof(*walk->events), compare_events);
	walk->past->cost += nr_read / RECORDS_PER_COST;
	walk->has_events = true;
}

/* The thread's latest event that is not after the walk's time, or NULL. */
static const struct event *earlier_event(struct walk *walk)
{
	if (!walk->has_events)
		find_events(walk);
	while (walk->nr_events)
		if (walk->events[--walk->nr_events].record.ns <= walk->at_ns)
			return &walk->events[walk->nr_events];
	return NULL;
}

static const struct event *earlier_switch(struct walk *walk)
{
	const struct event *event;

	do
		event = earlier_event(walk);
	while (event && record_kind(&event->record) != RECORD_SWITCH);
	return event;
}

/* Adds a leg from this time to the walk's, and steps back to its start. */
static void step_back(struct walk *walk, struct leg leg, enum leg_state state, uint64_t start_ns)
{
	leg.state = state;
	leg.cpu = walk->cpu;
	leg.start_ns = MAX(start_ns, walk->end->from_ns);
	leg.end_ns = walk->at_ns;
	if (leg.start_ns >= leg.end_ns)
		return;
	*APPEND(walk->journey.legs, walk->journey.nr_legs) = leg;
	walk->at_ns = leg.start_ns;
}

/* A sleep's stack says when it began, even if the switch has been overwritten since. */
static uint64_t stopped_ns(const struct walk *walk, const struct leg *away)
{
	return away->stack ? away->stack->ns - away->stack->length_ns : walk->at_ns;
}

/* Each of the next three steps back to where a thread was running, or else returns false. */
static bool cross_sleep(struct walk *walk, const struct leg *away)
{
	const struct event *left = earlier_switch(walk);

	step_back(walk, *away, LEG_ASLEEP, left ? left->record.ns : stopped_ns(walk, away));
	walk->cpu = left ? left->cpu : walk->cpu;
	return left;
}

/* The worker had been idle, so until it was woken the item was waiting for whoever did that. */
static bool follow_waker(struct walk *walk, const struct event *wake)
{
	walk->cpu = wake->cpu;
	if (wake->record.waker) {
		walk->tid = wake->record.waker;
		walk->has_events = false;
		return true;
	}
	/* Whoever queues an item goes straight on to wake its thread. */
	if (wake->cpu == walk->end->raise_cpu && !earlier_switch(walk))
		step_back(walk, (struct leg){ 0 }, LEG_WAITING, 0);
	return false;
}

static bool cross_absence(struct walk *walk, const struct leg *away)
{
	const struct event *event;

	while ((event = earlier_event(walk))) {
		step_back(walk, *away, LEG_WAITING, event->record.ns);
		if (record_kind(&event->record) == RECORD_WAKE)
			return away->resumed ? cross_sleep(walk, away) : follow_waker(walk, event);
		if (record_kind(&event->record) == RECORD_SWITCH) {
			walk->cpu = event->cpu;
			return true;
		}
		walk->cpu = (int)event->record.from_cpu;
	}
	step_back(walk, *away, LEG_WAITING, away->resumed ? stopped_ns(walk, away) : 0);
	return false;
}

/* Steps back over one time slice and the absence before it. Returns whether to go on. */
static bool cross_slice(struct walk *walk)
{
	const struct cpu_past *cpu = past_of_cpu(walk->past, walk->cpu);
	const struct slice *task = past_slice_before(cpu, walk->at_ns), *first;
	struct leg away = { 0 };

	while (task && !task->is_task)
		task = past_parent(cpu, task);
	if (!task)
		return false;
	step_back(walk, away, LEG_RUNNING, task->start_ns);
	if (walk->at_ns <= MAX(walk->end->from_ns, cpu->since_ns) || !walk->tid)
		return false;
	first = task + 1;
	if (first < cpu->slices + cpu->nr_slices && !first->is_task &&
	    first->start_ns == task->start_ns && first->entered_ns < task->start_ns) {
		away.resumed = first;
		away.stack = past_sleep_until(cpu, task->start_ns);
	}
	return cross_absence(walk, &away);
}

struct journey journey_follow(struct past *past, const struct journey_end *end)
{
	struct walk walk = {
		.past = past, .end = end, .tid = end->tid, .cpu = end->cpu, .at_ns = end->end_ns
	};

	while (walk.at_ns > end->from_ns && past->cost < past->max_cost && cross_slice(&walk))
		continue;
	free(walk.events);
	return walk.journey;
}

int journey_raise_cpu(struct past *past, uint64_t raised_ns)
{
	for (int cpu = 0; cpu < past->nr_cpus; cpu++) {
		struct log_cursor cursor = cpu_log_seek(&past->logs[cpu], raised_ns);
		struct record record;

		past->cost++;
		/* An interrupt that came just after the raise has its records first. */
		for (int nr_later = 0; nr_later < NR_FRAMES && cpu_log_next(&cursor, &record);) {
			if (record.ns == raised_ns && record_kind(&record) >= RECORD_SWITCH)
				return cpu;
			nr_later += record.ns > raised_ns;
		}
	}
	return -1;
}
