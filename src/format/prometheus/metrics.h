/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sums since the start, as Prometheus needs them: no series falls while it exists, and their
 * number is bounded. interval_trim() would not do, since it moves what a row has counted into
 * another.
 */
#pragma once

#include <uthash.h>

#include "view/view.h"

/* Each kind has metrics of its own, so that no sum over one of them counts any time twice. */
enum series_kind {
	SERIES_WORK,
	SERIES_PART,
	SERIES_TASK, /* of a class that is not kernel work */
	SERIES_FLIGHT,
};

/* Each pool has room of its own, so that tasks which come and go cannot crowd out works. */
enum pool {
	POOL_WORKS,
	POOL_SPLITS, /* tasks, and rows that are split by task, cgroup or source */
	POOL_FLIGHTS,
	NR_POOLS,
};

/* All that is exported under one set of labels. */
struct series {
	enum series_kind kind;
	enum pool pool;
	char *labels;	      /* as labels_of() spells them */
	uint64_t active_ns;   /* the elapsed time at which it last changed */
	uint64_t last_cpu_ns; /* what it gained then */
	bool was_heavy;	      /* in that interval */
	struct row row;	      /* has no shares. A flight has only its count here. */
	uint64_t age_ns;      /* a flight's */
	UT_hash_handle hh;
};

#define for_each_series(series, metrics) \
	for (struct series *series = (metrics)->series; (series); (series) = (series)->hh.next)

/* A zeroed one is empty, and ready. */
struct metrics {
	unsigned int max_rows;	/* the room in each pool; 0 for the default */
	struct interval header; /* the machine, times, scope and losses; no rows */
	int nr_online;		/* now */
	struct series *series;	/* oldest first */
	size_t nr_series[NR_POOLS][NR_CLASSES];
	int highest_line;   /* of the interrupts so far. Room grows with it, in a saved file too. */
	struct load *loads; /* by CPU number */
	int nr_loads;
	uint64_t oldest_ns[FLIGHT_RUNNING + 1]; /* of kernel work in flight, by state */
};

/* Adds the interval that follows those before it. */
void metrics_add(struct metrics *metrics, const struct view *view);
void metrics_free(struct metrics *metrics);
