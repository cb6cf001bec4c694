/* SPDX-License-Identifier: GPL-2.0 */
/* Each row's CPU time in recent intervals. seq is an interval's sequence number, from 0. */
#pragma once

#include "model/interval.h"

#define HISTORY_LENGTH 64

/* The history of one row. */
struct series;

/* A zeroed history is empty. Intervals may be recorded in any order, as a replay can go back. */
struct history {
	unsigned int by;	   /* the BY_* keys that tell its rows apart */
	size_t nr_transient;	   /* series of tasks and splits, which are short-lived */
	long held[HISTORY_LENGTH]; /* the seq that each slot holds, plus one */
	struct series *all_series;
};

/* Applies the scope's filters that change a row's sums, as view_build() does. */
void history_record(struct history *history, long seq, const struct interval *interval,
		    const struct scope *scope);
bool history_has(const struct history *history, long seq);

/*
 * Fills in the fraction of one CPU that a row used in each of the count intervals that end with
 * seq. An unknown one is negative.
 */
void history_read(const struct history *history, const struct row *row, long seq, float *fractions,
		  int count);

/* Visits each row that was idle in interval seq, but active in the span of intervals before it. */
void history_visit_quiet(const struct history *history, long seq, int span,
			 void (*visit)(const struct work *work, int cpu, void *context),
			 void *context);

void history_free(struct history *history);
