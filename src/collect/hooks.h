/* SPDX-License-Identifier: GPL-2.0 */
/* Which programs to load, and attaching them. Their names and sections say all: see engine.h. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared.h"
#include "collect/kernel.h"

struct hooks {
	struct hook *all; /* one for each program */
	size_t count;
	struct bpf_link **links;
	size_t nr_links;
};

void hooks_open(struct hooks *hooks, struct bpf_object *object, const struct kernel *kernel);
void hooks_close(struct hooks *hooks); /* detaches them too */

/* NULL if the kernel can trace this class; else the tracepoint that it lacks. */
const char *hooks_lacking(const struct hooks *hooks, enum work_class class);

/* Turns on the programs that these settings need. */
void hooks_choose(const struct hooks *hooks, const struct settings *settings);

int hooks_attach(struct hooks *hooks);

/* The descriptor of a class's inspect program, or a negative number. */
int hooks_inspector(const struct hooks *hooks, enum work_class class);

/* Events that the kernel dropped because the program was already running on that CPU. */
uint64_t hooks_recursion_misses(const struct hooks *hooks);
