/* SPDX-License-Identifier: GPL-2.0 */
/* Which programs to load, and attaching them. Their names and sections decide that. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared.h"
#include "collect/kernel.h"

/* In the order of attaching, so that nothing is begun whose end could be missed. */
enum duty {
	DUTY_LEAVE,
	DUTY_SWITCH,
	DUTY_WATCH,
	DUTY_ENTER,
	DUTY_RAISE,
	DUTY_INSPECT, /* from here on they have no tracepoint: the collector or a perf event runs
			 them */
	DUTY_SAMPLE,
	DUTY_QUERY,
};

/*
 * A program is named OWNER__DUTY, or OWNER__DUTY_MORE. Its owner is a class or a part of the
 * engine.
 */
struct hook_name {
	enum work_class class;		/* or NR_CLASSES */
	const struct engine_part *part; /* or NULL */
	enum duty duty;
};

/* False if the owner or the duty is unknown. */
bool hook_name_parse(struct hook_name *name, const char *text);

struct hooks {
	struct hook *all; /* one for each program */
	size_t count;
	struct bpf_link **links;
	size_t nr_links;
};

int hooks_open(struct hooks *hooks, struct bpf_object *object, const struct kernel *kernel);
void hooks_close(struct hooks *hooks); /* detaches them too */

/* NULL if the kernel can trace this class; else the tracepoint that it lacks. */
const char *hooks_lacking(const struct hooks *hooks, enum work_class class);

/* Turns on the programs that these settings need. */
void hooks_choose(const struct hooks *hooks, const struct settings *settings);

int hooks_attach(struct hooks *hooks);

/* A class's inspect program, or NULL. */
const struct bpf_program *hooks_inspector(const struct hooks *hooks, enum work_class class);

/* Events that the kernel dropped because the program was already running on that CPU. */
uint64_t hooks_recursion_misses(const struct hooks *hooks);
