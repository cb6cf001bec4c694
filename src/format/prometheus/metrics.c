// SPDX-License-Identifier: GPL-2.0
#include "format/prometheus/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "format/prometheus/labels.h"
#include "util/base.h"
#include "view/describe.h"

/* Twice the time for which Prometheus looks back for a sample. */
#define RETIRE_AFTER_NS (600 * NS_PER_S)

static bool is_full(const struct metrics *metrics, enum pool pool)
{
	size_t room = DEFAULT_ROWS;

	if (metrics->header.scope.by & BY_CPU)
		room += (size_t)DEFAULT_ROWS_PER_CPU * metrics->nr_loads;
	return metrics->nr_series[pool] >= (metrics->max_rows ?: room);
}

static void remove_series(struct metrics *metrics, struct series *series)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow uthash's links */
	HASH_DEL(metrics->series, series);
	metrics->nr_series[series->pool]--;
	row_free(&series->row);
	free(series->key);
	free(series->labels);
	free(series);
}

/*
 * A full pool drops the series that have not changed for long. If one of those works comes back,
 * it counts from zero. So that no counter seems to fall, later series get a new generation label.
 */
static void make_room(struct metrics *metrics)
{
	size_t before = HASH_COUNT(metrics->series);
	struct series *series, *next;
	bool full[NR_POOLS];

	for (enum pool pool = 0; pool < NR_POOLS; pool++)
		full[pool] = is_full(metrics, pool);
	HASH_ITER(hh, metrics->series, series, next)
		if (full[series->pool] &&
		    metrics->header.elapsed_ns - series->active_ns >= RETIRE_AFTER_NS)
			remove_series(metrics, series);
	metrics->generation += HASH_COUNT(metrics->series) < before;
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

/* Finds the work's series, or adds it. With needs_room, it gives NULL if the pool is full. */
static struct series *find(struct metrics *metrics, const struct work *work, int cpu,
			   const char *state, bool needs_room)
{
	unsigned int by = metrics->header.scope.by & (state ? BY_CPU : ~0U);
	enum pool pool = pool_of(work, by, state);
	char *key = labels_of(work, cpu, by, state);
	struct series *series;

	/* By labels, not by work: a cgroup that is made again has a new inode but the same path. */
	HASH_FIND_STR(metrics->series, key, series);
	if (series || (needs_room && is_full(metrics, pool))) {
		free(key);
		return series;
	}
	series = xcalloc(1, sizeof(*series));
	*series = (struct series){
		.kind = kind_of(work, state),
		.pool = pool,
		.key = key,
		.labels = metrics->generation
				  ? xasprintf("%s,generation=\"%u\"", key, metrics->generation)
				  : xstrdup(key),
		.row = { .work = work_hold(work), .cpu = cpu },
	};
	HASH_ADD_KEYPTR(hh, metrics->series, key, strlen(key), series);
	metrics->nr_series[pool]++;
	return series;
}

/* Without room, a split row goes to its work's "(other)" series, or else to its class's. */
static struct series *find_other(struct metrics *metrics, const struct work *work, int cpu,
				 const char *state)
{
	const struct work *near = work_overflow(work);
	const struct work *last = work_overflow(near);
	struct series *series = find(metrics, near, cpu, state, true);

	if (!series)
		series = find(metrics, last, cpu, state, false);
	work_release(near);
	work_release(last);
	return series;
}

static void add_row(struct metrics *metrics, const struct row *row)
{
	struct series *series = find(metrics, row->work, row->cpu, NULL, true);
	struct row figures = *row;

	if (!series) {
		series = find_other(metrics, row->work, row->cpu, NULL);
		metrics->header.lost.overflow += work_is_overflow(row->work) ? 0 : row->count;
	}
	figures.nr_shares = 0;
	row_add(&series->row, &figures);
	series->active_ns = metrics->header.elapsed_ns;
}

static void add_flight(struct metrics *metrics, const struct flight *flight)
{
	const char *state = flight_state_name(flight->state);
	struct series *series = find(metrics, flight->work, flight->cpu, state, true);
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
	make_room(metrics);
	/* In the view's order, so that the last places go to the works that matter most. */
	for (size_t i = 0; i < view->nr_lines; i++)
		add_row(metrics, view->lines[i].row);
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
