/* SPDX-License-Identifier: GPL-2.0 */
/* Reading one of the kernel's rows while its CPU goes on writing it. */
#pragma once

#include "collect/actors.h"
#include "model/row.h"

/* The row as it was when last read. To be freed with free(). */
struct seen *seen_new(void);

/*
 * Adds the atoms that have finished since then, and gives their count. CPU time is left to the
 * caller, who gets its grand total as of the same moment.
 */
uint64_t sums_read(struct sums *sums, struct seen *seen, struct actors *actors, struct row *row,
		   uint64_t *cpu_ns);
