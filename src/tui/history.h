/* SPDX-License-Identifier: GPL-2.0 */
/* Each row's recent past: its CPU time in the last few intervals, which are numbered as ticks. */
#pragma once

#include "model/interval.h"

#define HISTORY_TICKS 64

/* The past of one row. */
struct trail;

/* A zeroed one is empty. Ticks may come in any order: a replay goes backwards too. */
struct history {
	unsigned int by;	  /* the BY_* keys that tell its rows apart */
	size_t nr_passing;	  /* trails of tasks and splits, which come and go */
	long held[HISTORY_TICKS]; /* the tick that each slot holds, plus one */
	struct trail *trails;
};

/* Of the scope it applies the filters that change what a row holds: see view_build(). */
void history_record(struct history *history, long tick, const struct interval *interval,
		    const struct scope *scope);
bool history_has(const struct history *history, long tick);

/* Fills shares[0..count) with a row's share of one CPU, up to this tick. Unknown is negative. */
void history_read(const struct history *history, const struct row *row, long tick, float *shares,
		  int count);

/* Visits each row that did nothing at this tick, but something in the span of ticks before it. */
void history_visit_quiet(const struct history *history, long tick, int span,
			 void (*visit)(const struct work *work, int cpu, void *context),
			 void *context);

void history_free(struct history *history);
