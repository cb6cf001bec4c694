/* SPDX-License-Identifier: GPL-2.0 */
/* Names for kernel addresses, asked of the kernel itself and remembered. */
#pragma once

#include <uthash.h>

#include "collect/unloaded.h"
#include "util/alloc.h"

struct symbol {
	uint64_t address;
	char *text;	    /* "function" or "function [module]" */
	unsigned int roles; /* for stacks.c to fill in */
	UT_hash_handle hh;
};

struct symbols {
	struct tracer *tracer;
	struct symbol *known;
	uint64_t modules_freed;
	bool lock_is_stuck;	  /* see ask_iterator() */
	struct unloaded unloaded; /* only with settings.copies_modules */
};

/* "function" or "function [module]", valid until the next call. */
const char *symbols_function(struct symbols *symbols, uint64_t address);

/* The function that a return address leads back into, valid until the next call too. */
struct symbol *symbols_find(struct symbols *symbols, uint64_t return_address);

/* "function [module]", if its module has been unloaded since so many had been freed; or NULL. */
const char *symbols_unloaded(struct symbols *symbols, uint64_t return_address,
			     uint64_t modules_freed);

void symbols_free(struct symbols *symbols);
