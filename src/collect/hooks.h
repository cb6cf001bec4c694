/* SPDX-License-Identifier: GPL-2.0 */
/* Which programs to load, and attaching them. Their names and sections say all: see engine.h. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared.h"
#include "collect/kernel.h"

struct hooks {
	struct bpf_link **links;
	size_t nr_links;
};

/* NULL if the kernel can trace this class; else the tracepoint that it lacks, to be freed. */
char *hooks_lacking(struct bpf_object *object, const struct kernel *kernel, enum work_class class);

/* Turns on the programs that these settings need. */
void hooks_choose(struct bpf_object *object, const struct kernel *kernel,
		  const struct settings *settings);

int hooks_attach(struct hooks *hooks, struct bpf_object *object, const struct kernel *kernel);
void hooks_detach(struct hooks *hooks);

/* The descriptor of a class's inspect program, or a negative number. */
int hooks_inspector(struct bpf_object *object, enum work_class class);

/* Events that the kernel dropped because the program was already running on that CPU. */
uint64_t hooks_recursion_misses(struct bpf_object *object);
