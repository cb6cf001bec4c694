/* SPDX-License-Identifier: GPL-2.0 */
/* Names for kernel addresses, asked of the kernel itself and remembered. */
#pragma once

#include "collect/tracer.h"

struct symbols {
	struct tracer *tracer;
	struct symbol *known;
	uint64_t modules_freed;
};

/* "function" or "function [module]", valid until the next call. */
const char *symbols_function(struct symbols *symbols, uint64_t address);

/* Function names, each with a newline, less the tracer's own; or NULL. To be freed. */
char *symbols_stack(struct symbols *symbols, const __u64 stack[STACK_FRAMES]);

void symbols_free(struct symbols *symbols);
