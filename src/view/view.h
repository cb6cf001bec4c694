/* SPDX-License-Identifier: GPL-2.0 */
/* A view: an interval filtered, grouped and sorted, with its totals. */
#pragma once

#include "model/interval.h"
#include "view/column.h"

#define MAX_SORT_KEYS 8

/* Numbers go from large to small and text from A to Z, unless reversed. Unknowns come last. */
struct order {
	struct sort_key {
		struct column column;
		bool reversed;
	} keys[MAX_SORT_KEYS];
	size_t nr_keys; /* ties, and all rows if there is no key, go by CPU time and then name */
};

enum line_kind {
	LINE_ROOT, /* a whole work, or a part whose parent is not in the view */
	LINE_PART, /* follows its parent, or another of its parts */
	LINE_OWN,  /* closes the parts: what they leave of the parent. It has only a CPU time. */
};

/* Kind, row->work and row->cpu identify a line from one view to the next. */
struct line {
	enum line_kind kind;
	const struct row *row; /* for LINE_OWN, the parent's */
	uint64_t cpu_ns;
	bool last; /* nothing more hangs under the same parent */
};

/* CPU time by class. Parts are left out. */
struct load {
	uint64_t class_ns[NR_CLASSES];
	uint64_t work_ns; /* of KERNEL_CLASSES */
};

struct view {
	struct interval interval; /* the rows and flights that passed; flights oldest first */
	struct line *lines;
	size_t nr_lines;
	struct load total;
	struct load *loads; /* by CPU number */
	int nr_loads;	    /* covers every online CPU */
	int busiest_cpu;    /* by work_ns; NO_CPU if there was no work */
	bool borrows;	    /* see view_gather() */
};

/*
 * Fills *view, which then owns all that it points to. Of the scope it applies classes, cpus,
 * names, by and delay. The order may be NULL.
 */
void view_build(struct view *view, const struct interval *interval, const struct scope *scope,
		const struct order *order);

/*
 * The same in two steps, between which empty rows may be added. If no rows need summing, the view
 * borrows their histograms, shares and counters, which are not to be read once the interval
 * changes.
 */
void view_gather(struct view *view, const struct interval *interval, const struct scope *scope);
void view_sort(struct view *view, const struct order *order);

void view_free(struct view *view);

/* Whether work in flight has been so for long enough to raise the alarm. */
bool flight_is_stuck(const struct flight *flight);

/* A time as a percentage of one CPU over the view's interval. */
double view_percent(const struct view *view, uint64_t ns);
