// SPDX-License-Identifier: GPL-2.0
#include "format/prometheus/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "format/prometheus/labels.h"
#include "model/heavy.h"
#include "util/base.h"
#include "view/describe.h"

/* Twice the time for which Prometheus looks back for a sample. */
#define RETIRE_AFTER_NS (600 * NS_PER_S)

static size_t room_of_pool(const struct metrics *metrics)
{
	/* A line may have a handler and a thread. */
	size_t room = DEFAULT_ROWS + 2 * (size_t)metrics->highest_line;

	if (metrics->header.scope.by & BY_CPU)
		room += (size_t)DEFAULT_ROWS_PER_CPU * metrics->nr_loads;
	return metrics->max_rows ?: room;
}

static bool is_full(const struct metrics *metrics, enum pool pool)
{
	size_t used = 0;

	for_each_class(class, ALL_CLASSES)
		used += metrics->nr_series[pool][class];
	return used >= room_of_pool(metrics);
}

/* The classes divide a further quarter of the room, so that none can crowd out another. */
static bool has_room(const struct metrics *metrics, enum pool pool, enum work_class class)
{
	int nr_classes = __builtin_popcount(metrics->header.scope.classes | CLASS_BIT(class));

	return !is_full(metrics, pool) ||
	       metrics->nr_series[pool][class] < room_of_pool(metrics) / 4 / nr_classes;
}

/* If its work comes back, it counts from zero. Prometheus takes that as a counter's reset. */
static void remove_series(struct metrics *metrics, struct series *series)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow uthash's links */
	HASH_DEL(metrics->series, series);
	metrics->nr_series[series->pool][series->row.work->class]--;
	row_free(&series->row);
	free(series->labels);
	free(series);
}

/* A full pool drops the series that have not changed for long. */
static void retire_idle_series(struct metrics *metrics)
{
	struct series *series, *next;
	bool full[NR_POOLS];

	for (enum pool pool = 0; pool < NR_POOLS; pool++)
		full[pool] = is_full(metrics, pool);
	HASH_ITER(hh, metrics->series, series, next)
		if (full[series->pool] &&
		    metrics->header.elapsed_ns - series->active_ns >= RETIRE_AFTER_NS)
			remove_series(metrics, series);
}

static bool is_less_busy(const struct series *a, const struct series *b)
{
	return (COMPARE(a->active_ns, b->active_ns) ?: COMPARE(a->last_cpu_ns, b->last_cpu_ns)) < 0;
}

/* Drops the least busy series of a pool's largest class, unless even that one is heavy now. */
static bool evict(struct metrics *metrics, enum pool pool)
{
	const size_t *counts = metrics->nr_series[pool];
	struct series *victim = NULL;
	enum work_class largest = 0;

	for_each_class(class, ALL_CLASSES)
		if (counts[class] > counts[largest])
			largest = class;
	for_each_series(series, metrics) {
		const struct work *work = series->row.work;
		bool is_heavy =
			series->was_heavy && series->active_ns == metrics->header.elapsed_ns;

		if (series->pool == pool && work->class == largest && !is_heavy &&
		    !work_is_overflow(work) && (!victim || is_less_busy(series, victim)))
			victim = series;
	}
	if (victim)
		remove_series(metrics, victim);
	return victim;
}

static enum series_kind kind_of(const struct work *work, const char *state)
{
	if (state)
		return SERIES_FLIGHT;
	if (!class_has(work->class, IS_KERNEL_WORK))
		return SERIES_TASK;
	return work_is_part(work) ? SERIES_PART : SERIES_WORK;
}

static enum pool pool_of(const struct work *work, unsigned int by, const char *state)
{
	if (class_has(work->class, IS_TASK))
		return POOL_SPLITS;
	if (state)
		return POOL_FLIGHTS;
	return (by & BY_BLAME) && !work->blame.other ? POOL_SPLITS : POOL_WORKS;
}

/* What find() does about a series that is not there yet. */
enum admission {
	ADMIT_NEVER,
	ADMIT_IF_ROOM,
	ADMIT_BY_EVICTING,
	ADMIT_ALWAYS,
};

static bool admits(struct metrics *metrics, enum pool pool, enum work_class class,
		   enum admission admission)
{
	if (admission == ADMIT_NEVER)
		return false;
	return admission == ADMIT_ALWAYS || has_room(metrics, pool, class) ||
	       (admission == ADMIT_BY_EVICTING && evict(metrics, pool));
}

/* Finds the work's series, or adds it, or gives NULL. */
static struct series *find(struct metrics *metrics, const struct work *work, int cpu,
			   const char *state, enum admission admission)
{
	unsigned int by = metrics->header.scope.by & (state ? BY_CPU : ~0U);
	enum pool pool = pool_of(work, by, state);
	char *labels = labels_of(work, cpu, by, state);
	struct series *series;

	/* By labels, not by work: a cgroup that is made again has a new inode but the same path. */
	HASH_FIND_STR(metrics->series, labels, series);
	if (series || !admits(metrics, pool, work->class, admission)) {
		free(labels);
		return series;
	}
	series = xcalloc(1, sizeof(*series));
	*series = (struct series){
		.kind = kind_of(work, state),
		.pool = pool,
		.labels = labels,
		.row = { .work = work_hold(work), .cpu = cpu },
	};
	HASH_ADD_KEYPTR(hh, metrics->series, labels, strlen(labels), series);
	metrics->nr_series[pool][work->class]++;
	return series;
}

/* Without room, a split row goes to its work's "(other)" series, or else to its class's. */
static struct series *find_other(struct metrics *metrics, const struct work *work, int cpu,
				 const char *state)
{
	const struct work *near = work_overflow(work);
	const struct work *last = work_overflow(near);
	struct series *series = find(metrics, near, cpu, state, ADMIT_IF_ROOM);

	if (!series)
		series = find(metrics, last, cpu, state, ADMIT_ALWAYS);
	work_release(near);
	work_release(last);
	return series;
}

static void add_to_series(struct metrics *metrics, struct series *series, const struct row *row,
			  const struct class_times *times)
{
	struct row figures = *row;

	figures.nr_shares = 0;
	row_add(&series->row, &figures);
	series->active_ns = metrics->header.elapsed_ns;
	series->last_cpu_ns = row->cpu_ns;
	series->was_heavy = row_is_heavy(row, times);
}

static void add_new_row(struct metrics *metrics, const struct row *row,
			const struct class_times *times)
{
	struct series *series = find(metrics, row->work, row->cpu, NULL,
				     row_is_heavy(row, times) ? ADMIT_BY_EVICTING : ADMIT_IF_ROOM);

	if (!series) {
		series = find_other(metrics, row->work, row->cpu, NULL);
		metrics->header.lost.overflow += work_is_overflow(row->work) ? 0 : row->count;
	}
	add_to_series(metrics, series, row, times);
}

/* The rows that have a series go first, so that it is known which series can be spared. */
static void add_rows(struct metrics *metrics, const struct view *view)
{
	struct class_times times = class_times_of(&view->interval);
	bool *is_new = xcalloc(view->nr_lines, sizeof(*is_new));

	for (size_t i = 0; i < view->nr_lines; i++) {
		const struct row *row = view->lines[i].row;
		struct series *series = find(metrics, row->work, row->cpu, NULL, ADMIT_NEVER);

		if (series)
			add_to_series(metrics, series, row, &times);
		is_new[i] = !series;
		if (!class_has(row->work->class, IS_TASK))
			metrics->highest_line = MAX(metrics->highest_line, row->work->number);
	}
	retire_idle_series(metrics);
	/* In the view's order, so that the last places go to the works that matter most. */
	for (size_t i = 0; i < view->nr_lines; i++)
		if (is_new[i])
			add_new_row(metrics, view->lines[i].row, &times);
	free(is_new);
}

static void add_flight(struct metrics *metrics, const struct flight *flight)
{
	const char *state = flight_state_name(flight->state);
	struct series *series = find(metrics, flight->work, flight->cpu, state, ADMIT_IF_ROOM);
	enum work_class class = flight->work->class;
	uint64_t *oldest_ns = &metrics->oldest_ns[flight->state];

	if (!series)
		series = find_other(metrics, flight->work, flight->cpu, state);
	series->row.count += flight->count;
	series->age_ns = MAX(series->age_ns, flight->age_ns);
	series->active_ns = metrics->header.elapsed_ns;
	/* A kernel thread that waits is starved, but one that runs on and on is only busy. */
	if (class_has(class, IS_KERNEL_WORK) &&
	    (flight->state == FLIGHT_PENDING || !class_has(class, IS_TASK)))
		*oldest_ns = MAX(*oldest_ns, flight->age_ns);
}

/* Work that is no longer in flight reads zero. If its series vanished, graphs would have gaps. */
static void zero_flights(struct metrics *metrics)
{
	memset(metrics->oldest_ns, 0, sizeof(metrics->oldest_ns));
	for_each_series(series, metrics)
		if (series->kind == SERIES_FLIGHT)
			series->row.count = series->age_ns = 0;
}

static void add_loads(struct metrics *metrics, const struct view *view)
{
	while (metrics->nr_loads < view->nr_loads)
		*APPEND(metrics->loads, metrics->nr_loads) = (struct load){ 0 };
	for (int cpu = 0; cpu < view->nr_loads; cpu++)
		for_each_class(class, ALL_CLASSES)
			metrics->loads[cpu].class_ns[class] += view->loads[cpu].class_ns[class];
}

void metrics_add(struct metrics *metrics, const struct view *view)
{
	interval_add_header(&metrics->header, &view->interval);
	metrics->nr_online = cpus_count(&view->interval.online);
	add_loads(metrics, view);
	add_rows(metrics, view);
	zero_flights(metrics);
	for (size_t i = 0; i < view->interval.nr_flights; i++)
		add_flight(metrics, &view->interval.flights[i]);
}

void metrics_free(struct metrics *metrics)
{
	struct series *series, *next;

	HASH_ITER(hh, metrics->series, series, next)
		remove_series(metrics, series);
	interval_free(&metrics->header);
	free(metrics->loads);
}
