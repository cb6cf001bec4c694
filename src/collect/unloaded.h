/* SPDX-License-Identifier: GPL-2.0 */
/* The symbols of the modules that were unloaded last, as bpf/module_symbols.h copied them. */
#pragma once

#include "collect/tracer.h"

#define MAX_UNLOADED 32

struct unloaded_module {
	struct module_header header;
	char *symbols; /* Elf64_Sym */
	char *names;
};

struct unloaded {
	struct unloaded_module modules[MAX_UNLOADED]; /* a ring */
	uint64_t count;				      /* ever */
	char *answer;
};

/* Takes the tables that the kernel side has copied since the last call. */
void unloaded_read(struct unloaded *unloaded, struct tracer *tracer);

/*
 * The function that had this address when so many modules had been freed, if its module has been
 * unloaded since; or NULL. The text, "function [module]", is valid until the next call.
 */
const char *unloaded_function(struct unloaded *unloaded, uint64_t address, uint64_t modules_freed);

void unloaded_free(struct unloaded *unloaded);
