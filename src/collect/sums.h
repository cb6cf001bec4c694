/* SPDX-License-Identifier: GPL-2.0 */
/* Reading one of the kernel's rows while its CPU goes on writing it. */
#pragma once

#include "collect/tracer.h"

/* The row as it was when last read. To be freed with free(). */
struct seen *seen_new(bool with_counters);

/* Starts fetching what sums_take() will need, which otherwise mostly waits for memory. */
void sums_fetch(const struct sums *sums, const struct seen *seen);

/*
 * Adds the atoms that have finished since then, and gives their count. CPU time is left to the
 * caller, who gets its grand total as of the same moment.
 */
uint64_t sums_take(struct sums *sums, struct seen *seen, struct row *row, uint64_t *cpu_ns);
void sums_take_counters(const struct readings *readings, struct seen *seen, struct row *row);
