/* SPDX-License-Identifier: GPL-2.0 */
/* A view: an interval filtered and grouped, with its totals. sort.h puts its rows in order. */
#pragma once

#include "model/interval.h"

/* A row in its place in the order. */
struct line {
	const struct row *row;
	size_t rank; /* its place if parts did not follow their parents */
	bool nested; /* it is a part, and follows its parent or another of its parent's parts */
};

/* CPU time by class. Parts are left out. */
struct load {
	uint64_t class_ns[NR_CLASSES];
	uint64_t work_ns; /* of KERNEL_CLASSES */
};

struct view {
	struct interval interval; /* the rows and flights that passed; flights oldest first */
	struct line *lines;	  /* one for each row */
	size_t nr_lines;
	struct load total;
	struct load *loads; /* by CPU number */
	int nr_loads;	    /* covers every online CPU */
	int busiest_cpu;    /* by work_ns; NO_CPU if there was no work */
	/* Parts and tasks are in no total, so a total of zero above them would mislead. */
	bool only_parts_or_tasks;
};

/*
 * Fills *view, which then owns all that it points to. Of the scope it applies classes, cpus, names,
 * by and delay. It has no lines until view_sort(), and empty rows may be added before that.
 */
void view_gather(struct view *view, const struct interval *interval, const struct scope *scope);
void view_free(struct view *view);

/* Whether work in flight has been so for long enough to raise the alarm. */
bool flight_is_stuck(const struct flight *flight);

/* A time as a percentage of one CPU over the view's interval. */
double view_percent(const struct view *view, uint64_t ns);
