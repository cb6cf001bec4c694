/* SPDX-License-Identifier: GPL-2.0 */
/* One occurrence of a work, as timehist shows it. */
#pragma once

#include "model/work.h"

#define UNKNOWN_NS UINT64_MAX

struct atom {
	const struct work *work;
	int cpu;
	uint64_t start_ns; /* CLOCK_MONOTONIC, at entry */
	uint64_t run_ns;
	uint64_t cpu_ns;
	uint64_t delay_ns; /* or UNKNOWN_NS */
	struct task task;
	struct source source;
	const char *source_stack; /* spelled as in struct blame; or NULL */
};

/* An atom is slow when any of its figures reaches the threshold. UNKNOWN_NS turns one off. */
struct thresholds {
	uint64_t cpu_ns;
	uint64_t run_ns;
	uint64_t delay_ns;
};
