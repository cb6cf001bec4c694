// SPDX-License-Identifier: GPL-2.0
#include "collect/hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/class.h"
#include "util/base.h"

#define MAX_TRACEPOINTS 16 /* of one program */

/* In the order of attaching, so that nothing is begun whose end could be missed. */
enum duty {
	DUTY_LEAVE,
	DUTY_SWITCH,
	DUTY_WATCH,
	DUTY_ENTER,
	DUTY_RAISE,
	DUTY_SOURCE,
	DUTY_INSPECT,
	DUTY_QUERY,
};

struct hook {
	struct bpf_program *program;
	char owner[32]; /* a class, or a part of the engine */
	int class;	/* or negative */
	enum duty duty;
	char *wanted; /* its tracepoints, each with a NUL; or NULL if it is not to be attached */
	const char *found[MAX_TRACEPOINTS]; /* those that this kernel has */
	int nr_found;
};

#define for_each_hook(hook, hooks) \
	for (struct hook *hook = (hooks)->all; (hook) < (hooks)->all + (hooks)->count; (hook)++)

static struct hook parse_hook(struct bpf_program *program, const struct kernel *kernel)
{
	static const char *const duties[] = { "leave", "switch", "watch",  "enter",
					      "raise", "source", "inspect" };
	const char *name = bpf_program__name(program);
	const char *duty = strstr(name, "__") + 2;
	struct hook hook = { .program = program };

	snprintf(hook.owner, sizeof(hook.owner), "%.*s", (int)(duty - 2 - name), name);
	hook.class = class_find(hook.owner);
	while (hook.duty < DUTY_QUERY &&
	       strncmp(duty, duties[hook.duty], strlen(duties[hook.duty])) != 0)
		hook.duty++;
	if (hook.duty < DUTY_INSPECT)
		hook.wanted = xstrdup(strchr(bpf_program__section_name(program), '/') + 1);
	for (char *rest = hook.wanted; rest;) {
		const char *tracepoint = strsep(&rest, ",");

		if (kernel_tracepoint(kernel, tracepoint))
			hook.found[hook.nr_found++] = tracepoint;
	}
	return hook;
}

void hooks_open(struct hooks *hooks, struct bpf_object *object, const struct kernel *kernel)
{
	struct bpf_program *program;

	*hooks = (struct hooks){ 0 };
	bpf_object__for_each_program(program, object)
		*APPEND(hooks->all, hooks->count) = parse_hook(program, kernel);
}

void hooks_close(struct hooks *hooks)
{
	while (hooks->nr_links)
		bpf_link__destroy(hooks->links[--hooks->nr_links]);
	while (hooks->count)
		free(hooks->all[--hooks->count].wanted);
	free(hooks->links);
	free(hooks->all);
	*hooks = (struct hooks){ 0 };
}

const char *hooks_lacking(const struct hooks *hooks, enum work_class class)
{
	const char *lacking = NULL;

	for_each_hook(hook, hooks) {
		if (hook->class != (int)class || hook->duty != DUTY_ENTER)
			continue;
		if (hook->nr_found)
			return NULL;
		lacking = hook->wanted;
	}
	return lacking;
}

static bool is_needed(const struct hook *hook, const struct settings *settings)
{
	unsigned int bit = hook->class < 0 ? 0 : CLASS_BIT(hook->class);

	if (!strcmp(hook->owner, "party"))
		return settings->source_wants || settings->task_wants;
	if (!strcmp(hook->owner, "delayed"))
		return settings->source_wants && (settings->delayed & (CLASS_BIT(CLASS_WORKQUEUE) |
								       CLASS_BIT(CLASS_KTHREAD)));
	if (!bit)
		return true;
	if (hook->duty == DUTY_RAISE || hook->duty == DUTY_INSPECT)
		return settings->delayed & bit;
	if (hook->duty == DUTY_SOURCE)
		return settings->source_wants && (settings->delayed & bit);
	return settings->traced & bit;
}

void hooks_choose(const struct hooks *hooks, const struct settings *settings)
{
	for_each_hook(hook, hooks) {
		bool possible = hook->nr_found || !hook->wanted;

		bpf_program__set_autoload(hook->program, possible && is_needed(hook, settings));
	}
}

static int attach(struct hooks *hooks, struct bpf_program *program, const char *tracepoint)
{
	struct bpf_link *link = bpf_program__type(program) == BPF_PROG_TYPE_TRACING
					? bpf_program__attach_trace(program)
					: bpf_program__attach_raw_tracepoint(program, tracepoint);

	if (!link)
		return log_fail(-EIO, "cannot attach to the tracepoint %s: %s", tracepoint,
				strerror(errno));
	*APPEND(hooks->links, hooks->nr_links) = link;
	return 0;
}

int hooks_attach(struct hooks *hooks)
{
	int err = 0;

	for (enum duty duty = 0; duty < DUTY_INSPECT; duty++) {
		for_each_hook(hook, hooks) {
			if (hook->duty != duty || !bpf_program__autoload(hook->program))
				continue;
			for (int i = 0; i < hook->nr_found && !err; i++)
				err = attach(hooks, hook->program, hook->found[i]);
		}
	}
	return err;
}

int hooks_inspector(const struct hooks *hooks, enum work_class class)
{
	for_each_hook(hook, hooks)
		if (hook->class == (int)class && hook->duty == DUTY_INSPECT)
			return bpf_program__fd(hook->program);
	return -ENOENT;
}

uint64_t hooks_recursion_misses(const struct hooks *hooks)
{
	uint64_t misses = 0;

	for_each_hook(hook, hooks) {
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (bpf_program__autoload(hook->program) &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(hook->program), &info, &size))
			misses += info.recursion_misses;
	}
	return misses;
}
