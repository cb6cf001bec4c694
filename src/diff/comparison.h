/* SPDX-License-Identifier: GPL-2.0 */
/* Two runs, with their works matched by name. */
#pragma once

#include "view/sort.h"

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

/* The scope must not ask for more than the run was saved with. */
void comparison_set(struct comparison *comparison, enum side side, const struct interval *run,
		    const struct scope *scope);
/* Once both sides are set. */
void comparison_match(struct comparison *comparison, const struct order *order);
void comparison_free(struct comparison *comparison);

/* A side that has the pair's work; and its row on a side, which is empty if it did not run. */
enum side pair_side(const struct pair *pair);
const struct row *pair_row(const struct pair *pair, enum side side);

/* "new", "gone" or "both". */
const char *pair_status(const struct pair *pair);

/* As cell_number(). Where a work did not run, its rates are zero and its times unknown. */
long double pair_number(const struct comparison *comparison, const struct pair *pair,
			enum side side, const struct column *column);

/* For programs, a column of numbers has three values: that of each side, and their difference. */
#define NR_PAIR_VALUES 3
extern const char *const pair_value_keys[NR_PAIR_VALUES];
long double pair_value(const struct comparison *comparison, const struct pair *pair,
		       const struct column *column, int index);

/* Such a value as text, in a buffer of NUMBER_LEN; or NULL if it is unknown. */
const char *diff_digits(char *buffer, long double number);

/* As cell_plain(), for a text column. */
char *pair_text(const struct comparison *comparison, const struct pair *pair,
		const struct column *column);
