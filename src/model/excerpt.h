/* SPDX-License-Identifier: GPL-2.0 */
/* What the CPUs ran around one slow atom, as slices that nest. */
#pragma once

#include "model/work.h"

/* An excerpt with more keeps the atom's own slices, and the longest of the others. */
#define MAX_SLICES 2000

#define NO_PARENT (-1)

/*
 * A stretch of time in which a task or an atom was on a CPU, though it may have been interrupted.
 */
struct slice {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t entered_ns; /* of a work: when its atom began, which may be in an earlier slice */
	struct source who;   /* zero if it is not known */
	int cpu;
	int parent; /* the index of the slice around it: see slices_nest() */
	bool is_task;
	bool is_part;
	bool is_own; /* it belongs to the slow atom itself */
};

struct excerpt {
	uint64_t start_ns; /* a whole microsecond */
	uint64_t end_ns;
	uint64_t entry_ns; /* the atom's start, which a saved file otherwise rounds */
	int raise_cpu;
	struct slice *slices; /* it owns the names in them */
	size_t nr_slices;
	uint64_t nr_omitted;
};

/*
 * Sorts slices by CPU and start, each before those inside it, and sets their parents. Two that
 * overlap in part are shortened until they do not. Drops the empty ones, and gives the new count.
 */
size_t slices_nest(struct slice *slices, size_t count);

/* Adds a copy of a slice. */
void excerpt_add(struct excerpt *excerpt, const struct slice *slice);
void excerpt_clear(struct excerpt *excerpt);
void excerpt_free(struct excerpt *excerpt); /* NULL is allowed */
