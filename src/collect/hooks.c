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
	char owner[32]; /* a class, or a part of the engine */
	int class;	/* or negative */
	enum duty duty;
	char section[512];
	const char *wanted;		    /* its first tracepoint */
	const char *found[MAX_TRACEPOINTS]; /* those that this kernel has */
	int nr_found;
};

static void parse_hook(struct hook *hook, const struct bpf_program *program,
		       const struct kernel *kernel)
{
	static const char *const duties[] = { "leave", "switch", "watch",  "enter",
					      "raise", "source", "inspect" };
	const char *name = bpf_program__name(program);
	const char *duty = strstr(name, "__") + 2;
	char *rest = hook->section;

	*hook = (struct hook){ 0 };
	snprintf(hook->owner, sizeof(hook->owner), "%.*s", (int)(duty - 2 - name), name);
	hook->class = class_find(hook->owner);
	while (hook->duty < DUTY_QUERY &&
	       strncmp(duty, duties[hook->duty], strlen(duties[hook->duty])) != 0)
		hook->duty++;
	if (!kernel || hook->duty >= DUTY_INSPECT)
		return;

	snprintf(hook->section, sizeof(hook->section), "%s", bpf_program__section_name(program));
	strsep(&rest, "/");
	hook->wanted = rest;
	while (rest) {
		const char *tracepoint = strsep(&rest, ",");

		if (kernel_tracepoint(kernel, tracepoint))
			hook->found[hook->nr_found++] = tracepoint;
	}
}

char *hooks_lacking(struct bpf_object *object, const struct kernel *kernel, enum work_class class)
{
	struct bpf_program *program;
	char *lacking = NULL;
	struct hook hook;

	bpf_object__for_each_program(program, object) {
		parse_hook(&hook, program, kernel);
		if (hook.class != (int)class || hook.duty != DUTY_ENTER)
			continue;
		free(lacking);
		if (hook.nr_found)
			return NULL;
		lacking = xstrdup(hook.wanted);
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

void hooks_choose(struct bpf_object *object, const struct kernel *kernel,
		  const struct settings *settings)
{
	struct bpf_program *program;
	struct hook hook;

	bpf_object__for_each_program(program, object) {
		parse_hook(&hook, program, kernel);
		bpf_program__set_autoload(program, (hook.nr_found || !hook.wanted) &&
							   is_needed(&hook, settings));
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

int hooks_attach(struct hooks *hooks, struct bpf_object *object, const struct kernel *kernel)
{
	struct bpf_program *program;
	struct hook hook;
	int err = 0;

	for (enum duty duty = 0; duty < DUTY_INSPECT; duty++) {
		bpf_object__for_each_program(program, object) {
			parse_hook(&hook, program, NULL);
			if (hook.duty != duty || !bpf_program__autoload(program))
				continue;
			parse_hook(&hook, program, kernel);
			for (int i = 0; i < hook.nr_found && !err; i++)
				err = attach(hooks, program, hook.found[i]);
		}
	}
	return err;
}

void hooks_detach(struct hooks *hooks)
{
	while (hooks->nr_links)
		bpf_link__destroy(hooks->links[--hooks->nr_links]);
	free(hooks->links);
	hooks->links = NULL;
}

int hooks_inspector(struct bpf_object *object, enum work_class class)
{
	char *name = xasprintf("%s__inspect", class_name(class));
	const struct bpf_program *program = bpf_object__find_program_by_name(object, name);

	free(name);
	return program ? bpf_program__fd(program) : -ENOENT;
}

uint64_t hooks_recursion_misses(struct bpf_object *object)
{
	struct bpf_program *program;
	uint64_t misses = 0;

	bpf_object__for_each_program(program, object) {
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);

		if (bpf_program__autoload(program) &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			misses += info.recursion_misses;
	}
	return misses;
}
