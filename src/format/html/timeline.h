/* SPDX-License-Identifier: GPL-2.0 */
/* CPU time and the worst delay over time. In a long run, neighbouring periods are joined. */
#pragma once

#include <stdio.h>

#include "view/view.h"

#define MAX_PERIODS 160

/* One bar of the chart. */
struct period {
	struct interval sums; /* its length, and the CPU time of its larger works */
	uint64_t delay_ns;    /* the worst */
	const struct work *delayed;
};

/* A zeroed one is empty, and ready. */
struct timeline {
	struct period periods[MAX_PERIODS];
	size_t nr_periods;
	unsigned int joins; /* a period holds 2^joins samples */
	uint64_t nr_samples;
};

void timeline_add(struct timeline *timeline, const struct view *view);
void timeline_free(struct timeline *timeline);

/* The view is of the whole run, with rows that are not split, in the order of their CPU time. */
void timeline_draw(FILE *out, const struct timeline *timeline, const struct view *whole);
