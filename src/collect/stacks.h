/* SPDX-License-Identifier: GPL-2.0 */
/* From a kernel stack's addresses to the function names that a user should see. */
#pragma once

#include "collect/symbols.h"

/* Where a stack was taken, which says what its innermost frames are. */
enum stack_origin {
	STACK_OF_HOOK,	    /* the tracer's own */
	STACK_OF_INTERRUPT, /* the tracer's own, and then the timer interrupt's */
	STACK_OF_SLEEPER,   /* the code that went to sleep */
};

/* The names of all but those frames, each with a newline, to be freed; or NULL if none is left. */
char *stacks_text(struct symbols *symbols, const __u64 stack[STACK_FRAMES],
		  enum stack_origin origin);
