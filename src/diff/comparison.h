/* SPDX-License-Identifier: GPL-2.0 */
/* Two runs, with their works matched by name. */
#pragma once

#include "view/layout.h"

enum side {
	BEFORE,
	AFTER,
	NR_SIDES,
};

struct pair {
	const struct row *rows[NR_SIDES];   /* NULL in a run that lacks the work */
	long double changes[MAX_SORT_KEYS]; /* how large, in each column of the order */
	size_t rank;			    /* breaks ties */
};

struct comparison {
	const char *const *files;
	struct view views[NR_SIDES];
	struct pair *pairs; /* the largest change first */
	size_t nr_pairs;
};

/* The scope must be one that the run can answer. */
void comparison_set(struct comparison *comparison, enum side side, const struct interval *run,
		    const struct scope *scope);
/* Once both sides are set. */
void comparison_match(struct comparison *comparison, const struct order *order);
void comparison_free(struct comparison *comparison);

/* The side that has the pair's work, and the pair's row on a side as a line for columns. */
enum side pair_side(const struct pair *pair);
struct line pair_line(const struct pair *pair, enum side side);

/* "new", "gone" or NULL. */
const char *pair_fate(const struct pair *pair);

/* As column_number(). Where a work did not run, its rates are zero and its times unknown. */
long double pair_number(const struct comparison *comparison, const struct pair *pair,
			enum side side, const struct column *column);
