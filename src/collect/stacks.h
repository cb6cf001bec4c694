/* SPDX-License-Identifier: GPL-2.0 */
/* From a kernel stack's addresses to the function names that a user should see. */
#pragma once

#include "bpf/profile_shared.h"
#include "collect/symbols.h"

/* Where a stack was taken, which says what its innermost frames are. */
enum stack_origin {
	STACK_OF_HOOK,	    /* the tracer's own */
	STACK_OF_INTERRUPT, /* the tracer's own, and then the timer interrupt's */
	STACK_OF_SAMPLE,    /* the instruction that a perf event interrupted */
	STACK_OF_SLEEPER,   /* the code that went to sleep */
};

/* For a stack that does not say how many modules had been freed when it was taken. */
#define STACK_IS_FRESH UINT64_MAX

struct raw_stack {
	const __u64 *frames; /* innermost first. They end at a 0, unless they were cut. */
	int room;
	enum stack_origin origin;
	uint64_t modules_freed;
};

/*
 * The names of a stack's functions, each with a newline, to be freed; or NULL if none is left.
 * It leaves out the frames of its origin, and those with which every thread or system call begins.
 */
char *stacks_text(struct symbols *symbols, const struct raw_stack *stack);

/* The same, but only as far out as where an atom of this class begins. */
char *stacks_inside(struct symbols *symbols, const struct raw_stack *stack, enum work_class class);

enum stack_origin stacks_origin(enum stack_kind kind);

/* The same as stacks_inside(), with the frames IN_USER_SPACE and PREEMPTED where they apply. */
char *stacks_of_kind(struct symbols *symbols, const struct raw_stack *raw, enum stack_kind kind,
		     enum work_class class);
