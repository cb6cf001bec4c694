/* SPDX-License-Identifier: GPL-2.0 */
/* A distribution of times, such as a work's run time: a histogram, a sum and the worst case. */
#pragma once

#include <stdint.h>

#include "bpf/buckets.h"
#include "model/work.h"

/* Only the buckets from the first that is used to the last are stored. */
struct histogram {
	uint64_t *counts; /* counts[i] is for bucket first + i */
	uint16_t first;
	uint16_t length;
};

struct maximum {
	uint64_t ns;
	uint64_t start_ns; /* CLOCK_MONOTONIC: the entry for a run, the raise for a delay */
	int cpu;
	struct task task;
	/*
	 * For a delay, what had the CPU or the queue for most of the wait; or NULL. This interned
	 * work has only blame.source, and blame.source_stack if it was caught in the kernel. The
	 * figure owns a reference to it.
	 */
	const struct work *holder;
};

/* A figure whose count is zero is unknown. */
struct figure {
	uint64_t count;
	uint64_t total_ns;
	struct maximum max;
	struct histogram histogram;
};

uint64_t bucket_low_ns(unsigned int bucket);  /* included */
uint64_t bucket_high_ns(unsigned int bucket); /* not included; INT64_MAX for the last */

/* Adds counts[0..length) to the buckets from first on. */
void histogram_add(struct histogram *histogram, unsigned int first, const uint64_t *counts,
		   unsigned int length);

/* Replaces the maximum, and takes a reference of its own to the holder. */
void figure_set_max(struct figure *figure, const struct maximum *max);

void figure_add(struct figure *sum, const struct figure *figure);
void figure_free(struct figure *figure);

/* Both need a figure that is known. The 99.9th percentile is 999 per mille. */
uint64_t figure_avg_ns(const struct figure *figure);
uint64_t figure_percentile_ns(const struct figure *figure, unsigned int per_mille);
