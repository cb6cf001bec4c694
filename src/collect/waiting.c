// SPDX-License-Identifier: GPL-2.0
#include "collect/waiting.h"

#include <string.h>

#include "util/base.h"

/* Readings can follow each other within the time that a worker takes to start an item. */
#define JUDGING_PERIOD_NS NS_PER_S

/* The table is swept at least this often, even if no interval ends. */
#define SWEEP_PERIOD_NS (2 * NS_PER_S)

/* A copy of an entry of the pending table. */
struct waiter {
	struct pending entry;
	uint32_t way;
};

void waiting_open(struct waiting *waiting, struct tracer *tracer, struct names *names)
{
	waiting->tracer = tracer;
	waiting->names = names;
	waiting->judged_ns = tracer->since_ns;
	waiting->missed_until_ns = tracer->found_too_few ? FOUND_WAITING_NS : 0;
	for_each_class(class, ALL_CLASSES)
		waiting->inspectors[class] = hooks_inspector(&tracer->hooks, class);
}

static void add_flight(struct waiting *waiting, struct interval *interval,
		       const struct inspection *what, uint64_t raised_ns, uint64_t now_ns)
{
	bool at_least = raised_ns == FOUND_WAITING_NS;
	struct flight flight = {
		.work = names_work(waiting->names, &what->name),
		.state = FLIGHT_PENDING,
		.count = 1,
		.count_at_least = raised_ns <= waiting->missed_until_ns &&
				  waiting->inspectors[what->name.class],
		.age_ns = now_ns - (at_least ? waiting->tracer->since_ns : raised_ns),
		.at_least = at_least,
		.cpu = MAX(what->cpu, NO_CPU),
		.thread = names_task(&what->thread),
	};

	interval_add_flight(interval, &flight);
	work_release(flight.work);
}

static void list_softirqs(struct waiting *waiting, struct interval *interval, uint64_t now_ns)
{
	const struct cpu_set *online = &interval->online;

	for (int cpu = cpus_next(online, 0); cpu >= 0; cpu = cpus_next(online, cpu + 1)) {
		for (uint32_t number = 0; number < NR_VECTORS; number++) {
			const struct vector *vector =
				&tracer_cpu(waiting->tracer, cpu)->vectors[number];
			uint64_t raised_ns = LOAD(vector->first.ns);

			if (raised_ns > LOAD(vector->served_ns) && raised_ns <= now_ns)
				add_flight(waiting, interval,
					   &(struct inspection){ .name = { .class = CLASS_SOFTIRQ,
									   .number = number },
								 .cpu = cpu },
					   raised_ns, now_ns);
		}
	}
}

/* What the item is, if it really is still queued. */
static const struct inspection *inspect(const struct waiting *waiting, const struct pending *entry)
{
	struct inspection *answer = &waiting->tracer->bpf->bss->inspection;
	uint64_t arguments[] = { pending_address(entry->id), entry->owner, entry->hash };
	uint64_t class = entry->id >> CLASS_SHIFT;

	*answer = (struct inspection){ .name.class = class, .cpu = NO_CPU };
	if (!entry->raised_ns || class >= NR_CLASSES || !waiting->inspectors[class])
		return NULL;
	return tracer_run(waiting->inspectors[class], arguments, sizeof(arguments)) > 0 ? answer
											: NULL;
}

/*
 * Frees an entry that was found not to be queued in two sweeps running. One is not enough, since an
 * item is briefly not queued just before its start is traced. An entry with an id and no time is
 * being filled in, or was left so by a race (see release() in bpf/pending.h), and is freed
 * likewise.
 */
static void suspect(struct waiting *waiting, const struct waiter *waiter, uint8_t *suspects)
{
	struct pending *entry = &waiting->tracer->pending[waiter->way / PENDING_WAYS]
					 .ways[waiter->way % PENDING_WAYS];

	if (isset(waiting->suspects, waiter->way) && waiter->entry.raised_ns < waiting->judged_ns &&
	    SWAP_IF(entry->raised_ns, waiter->entry.raised_ns, 0))
		SWAP_IF(entry->id, waiter->entry.id, 0);
	else
		setbit(suspects, waiter->way);
}

/* By item, and the newest first. */
static int compare_waiters(const void *left, const void *right)
{
	const struct pending *a = left, *b = right;

	return COMPARE(a->id, b->id) ?: COMPARE(b->raised_ns, a->raised_ns);
}

/* Copies the table's entries, and makes sets quick again whose spilled items have all gone. */
static struct waiter *scan(struct pending_set *sets, size_t *count, uint64_t now_ns)
{
	uint8_t in_use[PENDING_SETS / 8] = { 0 };
	struct waiter *waiters = NULL;
	uint32_t *marked = NULL;
	size_t nr_marked = 0;

	for (uint32_t set = 0; set < PENDING_SETS; set++) {
		struct pending *ways = sets[set].ways;

		if (!(ways[0].id | ways[1].id | ways[0].spilled))
			continue;
		if (ways[0].spilled)
			*APPEND(marked, nr_marked) = set;
		for (uint32_t way = 0; way < PENDING_WAYS; way++) {
			uint64_t raised_ns = LOAD(ways[way].raised_ns);
			struct waiter waiter = { ways[way], set * PENDING_WAYS + way };

			if (waiter.entry.id && pending_home(waiter.entry.id) != set)
				setbit(in_use, pending_home(waiter.entry.id));
			if ((raised_ns || waiter.entry.id) &&
			    raised_ns == LOAD(ways[way].raised_ns))
				*APPEND(waiters, *count) = waiter;
		}
	}
	for (size_t i = 0; i < nr_marked; i++) {
		__u16 *spilled = &sets[marked[i]].ways[0].spilled;
		__u16 stamp = LOAD(*spilled);

		/* A recent stamp may be for an item that the scan was too early to see. */
		if (isclr(in_use, marked[i]) && (int16_t)(spill_stamp(now_ns) - stamp) > 2)
			SWAP_IF(*spilled, stamp, 0);
	}
	free(marked);
	return waiters;
}

static void sweep(struct waiting *waiting, struct interval *interval, uint64_t now_ns)
{
	uint8_t suspects[sizeof(waiting->suspects)] = { 0 };
	bool judging = now_ns - waiting->judged_ns >= JUDGING_PERIOD_NS;
	size_t count = 0;
	struct waiter *waiters = scan(waiting->tracer->pending, &count, now_ns);

	if (count)
		qsort(waiters, count, sizeof(*waiters), compare_waiters);
	for (size_t i = 0; i < count; i++) {
		const struct pending *entry = &waiters[i].entry;
		bool superseded = i && waiters[i - 1].entry.id == entry->id;
		const struct inspection *what;

		if (entry->raised_ns > now_ns)
			continue;
		what = superseded ? NULL : inspect(waiting, entry);
		if (!what && judging)
			suspect(waiting, &waiters[i], suspects);
		if (what && interval)
			add_flight(waiting, interval, what, entry->raised_ns, now_ns);
	}
	if (judging) {
		memcpy(waiting->suspects, suspects, sizeof(suspects));
		waiting->judged_ns = now_ns;
	}
	free(waiters);
}

/* A raise that found no room is missing from the count of whatever was waiting by then. */
static void note_refused_raises(struct waiting *waiting, uint64_t now_ns)
{
	uint64_t refused = 0;

	for (uint32_t cpu = 0; cpu < waiting->tracer->settings.nr_cpus; cpu++)
		refused += LOAD(tracer_cpu(waiting->tracer, cpu)->faults.delays);
	if (refused != waiting->refused)
		waiting->missed_until_ns = now_ns;
	waiting->refused = refused;
}

void waiting_read(struct waiting *waiting, struct interval *interval, uint64_t now_ns)
{
	const struct tracer *tracer = waiting->tracer;

	/* An atom has no task until it enters, so none that waits can pass a filter on tasks. */
	if (tracer->settings.task_wants & WANT_FILTER)
		interval = NULL;
	if (!interval && now_ns - waiting->judged_ns < SWEEP_PERIOD_NS)
		return;
	note_refused_raises(waiting, now_ns);
	if (interval)
		list_softirqs(waiting, interval, now_ns);
	if (bpf_map__max_entries(tracer->bpf->maps.pending) == PENDING_SETS)
		sweep(waiting, interval, now_ns);
}
