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

/* The same for the function that a return address leads back into. */
const char *symbols_caller(struct symbols *symbols, uint64_t return_address);

void symbols_free(struct symbols *symbols);
