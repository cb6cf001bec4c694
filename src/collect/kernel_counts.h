/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the counts that the kernel keeps for itself: softnet's for each CPU, and ACPI's GPEs. */
#pragma once

#include "model/interval.h"

/* The last reading. A zeroed one is ready. */
struct kernel_counts {
	struct counts softnet[NR_SOFTNET_COUNTERS];
	struct counts gpes;
	uint64_t all_gpes;
};

/* Gives the interval what its classes have gained since the last reading. */
void kernel_counts_read(struct kernel_counts *last, struct interval *interval,
			unsigned int classes);
void kernel_counts_free(struct kernel_counts *last);
