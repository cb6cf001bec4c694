/* SPDX-License-Identifier: GPL-2.0 */
/* Follows an atom's thread back through the past: where it ran, waited for a CPU, and slept. */
#pragma once

#include "collect/past.h"

enum leg_state {
	LEG_RUNNING,
	LEG_WAITING, /* on the CPU's run queue */
	LEG_ASLEEP,  /* in the middle of an item */
};

struct leg {
	enum leg_state state;
	int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	/* If the thread was off its CPU in the middle of an atom: */
	const struct slice *resumed;	    /* that atom's next slice, or else NULL */
	const struct recorded_stack *stack; /* where it had stopped, if that is known */
};

/* The legs do not overlap, and the latest comes first. Time that is in none was not recorded. */
struct journey {
	struct leg *legs;
	size_t nr_legs;
};

struct journey_end {
	uint32_t tid;
	bool is_task; /* the atom is a time slice, so its thread never slept while it waited */
	int cpu;
	uint64_t end_ns;
	uint64_t from_ns; /* how far back to go */
	int raise_cpu;	  /* or -1 */
};

/* The caller frees the legs. */
struct journey journey_follow(struct past *past, const struct journey_end *end);

/* The CPU that queued an item or woke a task at exactly this time, or -1. */
int journey_raise_cpu(struct past *past, uint64_t raised_ns);
