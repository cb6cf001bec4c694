// SPDX-License-Identifier: GPL-2.0
#include "session/saved_scope.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/describe.h"

static int narrow_classes(struct scope *scope, const struct config *config)
{
	unsigned int missing = config->scope.classes & ~config->optional_classes & ~scope->classes;

	if (!config->classes_named)
		return 0;
	if (missing)
		return log_fail(-EINVAL, "%s was saved without class %s; trace again with it",
				config->input, class_name(__builtin_ctz(missing)));
	scope->classes &= config->scope.classes;
	return 0;
}

static int narrow_keys(struct scope *scope, const struct config *config)
{
	unsigned int by = config->given[OPT_BY] ? config->scope.by : scope->by;
	unsigned int missing = by & ~scope->by & (BY_CPU | BY_BLAME);

	/* A sum keeps only the keys that it was made by, and the class. */
	if (scope->by & BY_SUMS)
		missing |= by & ~scope->by & BY_SUMS & ~BY_CLASS;
	if (missing)
		return log_fail(-EINVAL, "%s was saved without --by %s; trace again with it",
				config->input, by_name(__builtin_ctz(missing)));
	if ((scope->by & BY_SUMS) && (!(by & BY_SUMS) || config->scope.names.count))
		return log_fail(
			-EINVAL, "%s was saved with --by %s, so it has no works by name",
			config->input,
			by_name(__builtin_ctz((scope->by & BY_SUMS & ~BY_CLASS) ?: BY_CLASS)));
	scope->by = by;
	return 0;
}

/* Tasks can be summed by name afterwards, but not told apart any further. */
static int narrow_units(struct scope *scope, const struct config *config)
{
	enum task_unit wanted = config->scope.tasks;
	unsigned int depth = config->scope.cgroup_depth;
	bool is_as_by_default =
		!scope->tasks && (wanted == TASKS_PID ? !(scope->classes & CLASS_BIT(CLASS_SCHED))
						      : !(scope->by & (BY_TASK | BY_SOURCE)));

	if (wanted > TASKS_COMM && wanted != scope->tasks && !is_as_by_default)
		return log_fail(-EINVAL, "%s was saved without --tasks %s; trace again with it",
				config->input, task_unit_name(wanted - TASKS_COMM));
	if (scope->cgroup_depth && depth > scope->cgroup_depth)
		return log_fail(-EINVAL,
				"%s was saved with --cgroup-depth %u, and has no deeper cgroups",
				config->input, scope->cgroup_depth);
	if (depth && !(scope->by & (BY_CGROUP | BY_SOURCE_CGROUP)))
		return log_fail(-EINVAL,
				"--cgroup-depth sums the rows of --by cgroup, and %s has none",
				config->input);
	scope->tasks = wanted ?: scope->tasks;
	scope->cgroup_depth = depth ?: scope->cgroup_depth;
	return 0;
}

static int narrow_cpus(struct scope *scope, const struct config *config,
		       const struct interval *saved)
{
	const struct cpu_set *wanted = &config->scope.cpus;
	const struct cpu_set *held = cpus_count(&scope->cpus) ? &scope->cpus : &saved->online;

	if (!cpus_count(wanted))
		return 0;
	for (int cpu = 0; (cpu = cpus_next(wanted, cpu)) >= 0; cpu++)
		if (!cpus_has(held, cpu))
			return log_fail(-EINVAL, "there is no CPU %d in %s", cpu, config->input);
	if (cpus_count(wanted) < cpus_count(held) && !(saved->scope.by & BY_CPU))
		return log_fail(-EINVAL,
				"-C needs rows for each CPU, and %s was saved without --by cpu",
				config->input);
	scope->cpus = *wanted;
	return 0;
}

/* The kernel applies these, so afterwards they can only be repeated. */
static int check_tasks(const struct scope *scope, const struct config *config)
{
	const struct scope *wanted = &config->scope;

	if (wanted->nr_pids &&
	    (wanted->nr_pids != scope->nr_pids ||
	     memcmp(wanted->pids, scope->pids, scope->nr_pids * sizeof(int)) != 0))
		return log_fail(-EINVAL, "-p acts while tracing, and %s was saved without this one",
				config->input);
	if (wanted->cgroup && (!scope->cgroup || strcmp(wanted->cgroup, scope->cgroup) != 0))
		return log_fail(-EINVAL,
				"--cgroup acts while tracing, and %s was saved without this one",
				config->input);
	return 0;
}

static int check_figures(const struct scope *scope, const struct config *config)
{
	const struct texts *counters = &config->scope.counters;

	if ((scope->by & BY_SUMS) && config->subcommand == CMD_WHY)
		return log_fail(
			-EINVAL,
			"%s has only sums, and why needs works by name; save one with kworkbpf why -j",
			config->input);
	if (!scope->delay && config->subcommand == CMD_LATENCY)
		return log_fail(-EINVAL,
				"%s was saved with --no-delay, so it has no latency to show",
				config->input);
	if (!scope->sampling.on && (config->subcommand == CMD_PROFILE || config->given[OPT_OF]))
		return log_fail(-EINVAL, "%s has no profiles; save one with kworkbpf profile -j",
				config->input);
	if (!scope->delay && config->figure == PROFILE_DELAY)
		return log_fail(-EINVAL, "%s was saved with --no-delay, so it has no delay to open",
				config->input);
	for (size_t i = 0; i < counters->count; i++)
		if (counter_find(scope, counters->items[i]) < 0)
			return log_fail(-EINVAL, "%s was saved without the counter %s",
					config->input, counters->items[i]);
	return 0;
}

/* Whether one glob lies within another cannot be told, so this warns and does not refuse. */
static int narrow_names(struct scope *scope, const struct config *config)
{
	const struct texts *names = &config->scope.names;

	if (!names->count)
		return 0;
	if (scope->names.count) {
		char *filters = describe_filters(&(struct scope){ .names = scope->names });

		log_note("%s was saved with%s, so it has no other works", config->input, filters);
		free(filters);
	}
	texts_free(&scope->names);
	for (size_t i = 0; i < names->count; i++)
		texts_add(&scope->names, names->items[i]);
	return 0;
}

int saved_scope_narrow(struct scope *scope, const struct config *config,
		       const struct interval *saved)
{
	int err;

	scope_copy(scope, &saved->scope);
	scope->delay &= config->scope.delay;
	err = narrow_classes(scope, config);
	err = err ?: narrow_keys(scope, config);
	err = err ?: narrow_units(scope, config);
	err = err ?: narrow_cpus(scope, config, saved);
	err = err ?: check_tasks(scope, config);
	err = err ?: check_figures(scope, config);
	return err ?: narrow_names(scope, config);
}
