// SPDX-License-Identifier: GPL-2.0
#include "collect/hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/class.h"
#include "util/base.h"

#define MAX_TRACEPOINTS 16 /* of one program */

struct hook {
	struct bpf_program *program;
	struct hook_name name;
	char *wanted; /* its tracepoints, each with a NUL; or NULL if it is not to be attached */
	const char *found[MAX_TRACEPOINTS]; /* those that this kernel has */
	int nr_found;
};

static bool always(const struct settings *settings UNUSED)
{
	return true;
}

static bool with_actors(const struct settings *settings)
{
	return settings->source_wants || settings->task_wants;
}

static bool with_sources_of_items(const struct settings *settings)
{
	return settings->source_wants &&
	       ((settings->delayed & (CLASS_BIT(CLASS_WORKQUEUE) | CLASS_BIT(CLASS_KTHREAD))) ||
		(settings->shown & CLASS_BIT(CLASS_TIMER)));
}

static bool with_tasks(const struct settings *settings)
{
	return settings->traced & classes_with(IS_TASK);
}

static bool with_switches(const struct settings *settings)
{
	return settings->sees_switches;
}

static bool with_wakeups(const struct settings *settings)
{
	return settings->sees_wakeups;
}

static bool with_sampling_timer(const struct settings *settings)
{
	return settings->sampler == SAMPLER_TIMER;
}

static bool with_perf_events(const struct settings *settings)
{
	return settings->sampler == SAMPLER_TIMER || settings->sampler == SAMPLER_COUNTER;
}

static bool with_recorder(const struct settings *settings)
{
	return settings->log_length;
}

/* The parts of the engine that have programs of their own, and when those are needed. */
static const struct engine_part {
	const char *name;
	bool (*is_needed)(const struct settings *settings);
} engine_parts[] = {
	{ "engine", with_switches },
	{ "rows", always },
	{ "query", always },
	{ "actor", with_actors },
	{ "delayed", with_sources_of_items },
	{ "slices", with_tasks },
	{ "wakeups", with_wakeups },
	{ "sampler", with_perf_events },
	{ "timers", with_sampling_timer },
	{ "recorder", with_recorder },
};

#define for_each_hook(hook, hooks) \
	for (struct hook *hook = (hooks)->all; (hook) < (hooks)->all + (hooks)->count; (hook)++)

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && !strncmp(text, word, length);
}

bool hook_name_parse(struct hook_name *name, const char *text)
{
	static const char *const duties[DUTY_QUERY] = {
		[DUTY_LEAVE] = "leave",	  [DUTY_SWITCH] = "switch", [DUTY_WATCH] = "watch",
		[DUTY_ENTER] = "enter",	  [DUTY_RAISE] = "raise",   [DUTY_INSPECT] = "inspect",
		[DUTY_SAMPLE] = "sample",
	};
	const char *duty = strstr(text, "__");
	size_t owner_length;

	*name = (struct hook_name){ .class = NR_CLASSES };
	if (!duty)
		return false;
	owner_length = duty - text;
	duty += 2;
	for_each_class(class, ALL_CLASSES)
		if (is_word(text, owner_length, class_name(class)))
			name->class = class;
	for (size_t i = 0; i < ARRAY_SIZE(engine_parts); i++)
		if (is_word(text, owner_length, engine_parts[i].name))
			name->part = &engine_parts[i];
	while (name->duty < DUTY_QUERY && !is_word(duty, strcspn(duty, "_"), duties[name->duty]))
		name->duty++;
	if (is_word(text, owner_length, "query"))
		return name->duty == DUTY_QUERY;
	return name->duty < DUTY_QUERY && (name->part || name->class < NR_CLASSES);
}

static void find_tracepoints(struct hook *hook, const struct kernel *kernel)
{
	hook->wanted = xstrdup(strchr(bpf_program__section_name(hook->program), '/') + 1);
	for (char *rest = hook->wanted; rest;) {
		const char *tracepoint = strsep(&rest, ",");

		if (kernel_tracepoint(kernel, tracepoint))
			hook->found[hook->nr_found++] = tracepoint;
	}
}

int hooks_open(struct hooks *hooks, struct bpf_object *object, const struct kernel *kernel)
{
	struct bpf_program *program;

	*hooks = (struct hooks){ 0 };
	bpf_object__for_each_program(program, object) {
		struct hook *hook = APPEND(hooks->all, hooks->count);

		*hook = (struct hook){ .program = program };
		if (!hook_name_parse(&hook->name, bpf_program__name(program)))
			return log_fail(
				-EIO,
				"this build is faulty: the BPF program %s is not named OWNER__DUTY",
				bpf_program__name(program));
		if (hook->name.duty < DUTY_INSPECT)
			find_tracepoints(hook, kernel);
	}
	return 0;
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
		if (hook->name.class != class || hook->name.duty != DUTY_ENTER)
			continue;
		if (hook->nr_found)
			return NULL;
		lacking = hook->wanted;
	}
	return lacking;
}

static bool is_needed(const struct hook_name *name, const struct settings *settings)
{
	if (name->part)
		return name->part->is_needed(settings);
	if (name->duty == DUTY_RAISE || name->duty == DUTY_INSPECT)
		return settings->delayed & CLASS_BIT(name->class);
	return settings->traced & CLASS_BIT(name->class);
}

void hooks_choose(const struct hooks *hooks, const struct settings *settings)
{
	for_each_hook(hook, hooks) {
		bool possible = hook->nr_found || !hook->wanted;

		bpf_program__set_autoload(hook->program,
					  possible && is_needed(&hook->name, settings));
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
			if (hook->name.duty != duty || !bpf_program__autoload(hook->program))
				continue;
			for (int i = 0; i < hook->nr_found && !err; i++)
				err = attach(hooks, hook->program, hook->found[i]);
		}
	}
	return err;
}

const struct bpf_program *hooks_inspector(const struct hooks *hooks, enum work_class class)
{
	for_each_hook(hook, hooks)
		if (hook->name.class == class && hook->name.duty == DUTY_INSPECT)
			return hook->program;
	return NULL;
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
