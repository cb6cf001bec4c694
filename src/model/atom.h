/* SPDX-License-Identifier: GPL-2.0 */
/* One occurrence of a work, as timehist shows it. */
#pragma once

#include "model/explanation.h"
#include "model/work.h"
#include "util/base.h"

#define UNKNOWN_NS UINT64_MAX

struct atom {
	const struct work *work;
	int cpu;
	uint64_t start_ns;	/* CLOCK_MONOTONIC, at entry */
	uint64_t start_unix_ns; /* or 0, in a file that has no dates */
	uint64_t run_ns;
	uint64_t cpu_ns;
	uint64_t delay_ns; /* or UNKNOWN_NS */
	struct task task;
	struct source source;
	const char *source_stack;  /* as in struct blame; or NULL */
	const struct work *holder; /* of the delay, as in struct maximum but borrowed; or NULL */
	struct explanation explanation; /* borrowed too */
};

/* When it ended, or UNKNOWN_NS. The start is rounded as in a saved file, so the two agree. */
static inline uint64_t atom_end_ns(const struct atom *atom)
{
	if (atom->run_ns == UNKNOWN_NS)
		return UNKNOWN_NS;
	return atom->start_ns / NS_PER_US * NS_PER_US + atom->run_ns;
}

/* An atom is slow when any of its figures reaches the threshold. UNKNOWN_NS turns one off. */
struct thresholds {
	uint64_t cpu_ns;
	uint64_t run_ns;
	uint64_t delay_ns;
};
