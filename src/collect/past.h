/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window on the recorded past: who had each CPU at each instant of it. It knows only the rings
 * and two callbacks for names, so tests can make a past up.
 */
#pragma once

#include "bpf/profile_shared.h"
#include "collect/cpu_log.h"
#include "model/excerpt.h"

struct past_names {
	/*
	 * The work that had this row at this time, valid while the past is. Its name may be NULL.
	 */
	struct work_ref (*work)(void *context, uint32_t row, uint64_t ns);
	/* The text of a stack that this work or task was in, to be freed; or NULL. */
	char *(*stack)(void *context, const struct recorded_stack *stack, const struct source *who);
	void *context;
};

/* A stretch of time in which one slice was the innermost. */
struct segment {
	uint64_t start_ns;
	uint64_t end_ns;
	int slice;
};

struct cpu_past {
	uint64_t since_ns; /* the window's start, unless the ring does not reach back to it */
	struct slice *slices;
	size_t nr_slices;
	struct segment *segments; /* in order */
	size_t nr_segments;
	struct recorded_stack *stacks;
	size_t nr_stacks;
};

struct past {
	const struct cpu_log *logs;
	int nr_cpus;
	struct past_names names;
	uint64_t from_ns;
	uint64_t to_ns; /* not after the present */
	uint64_t cost;	/* the work done so far; one is what it takes to make a slice */
	uint64_t max_cost;
	struct cpu_past **cpus; /* NULL for those that have not been read */
};

/* Reads a CPU's past, the first time that it is asked for. */
struct cpu_past *past_of_cpu(struct past *past, int cpu);
void past_free(struct past *past);

/* The index of the first segment that ends after this time. */
size_t past_segment_after(const struct cpu_past *cpu, uint64_t ns);

/* The innermost slice just before this time, or NULL. */
const struct slice *past_slice_before(const struct cpu_past *cpu, uint64_t ns);

/* The slice around this one, or NULL. */
const struct slice *past_parent(const struct cpu_past *cpu, const struct slice *slice);

/* The stack of a sleep that ended at this time, or NULL. */
const struct recorded_stack *past_sleep_until(const struct cpu_past *cpu, uint64_t ns);
