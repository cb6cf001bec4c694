// SPDX-License-Identifier: GPL-2.0
#include "model/regroup.h"

#include <stdlib.h>
#include <string.h>

#include "model/container.h"
#include "util/base.h"

/* A path's first levels, to be freed; or NULL if it has fewer. */
static char *cut_path(const char *path, unsigned int depth)
{
	const char *end = path;

	for (; depth && end[0] && end[1]; depth--)
		end = strchrnul(end + 1, '/');
	return depth ? NULL : xasprintf("%.*s", (int)(end - path), path);
}

static void forget_pids(struct work *work)
{
	/* The idle task keeps its number, by which it is known. */
	if (class_has(work->class, IS_TASK) && work->number)
		work->number = NO_NUMBER;
	work->blame.task.pid = work->blame.source.task.pid = 0;
}

static const struct work *regrouped(const struct work *work, const struct scope *scope)
{
	struct work pattern = *work;
	struct cgroup *cgroups[] = { &pattern.blame.cgroup, &pattern.blame.source_cgroup };
	char *cuts[ARRAY_SIZE(cgroups)] = { NULL };
	const char *paths[ARRAY_SIZE(cgroups)];

	if (scope->tasks == TASKS_COMM)
		forget_pids(&pattern);
	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++) {
		paths[i] = cgroups[i]->path;
		if (paths[i] && scope->cgroup_depth)
			cuts[i] = cut_path(paths[i], scope->cgroup_depth);
		if (cuts[i])
			*cgroups[i] = (struct cgroup){ .path = cuts[i] };
	}
	work = work_intern(&pattern);
	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++) {
		container_name_ancestor(cuts[i], paths[i]);
		free(cuts[i]);
	}
	return work;
}

static bool may_change(const struct work *work, const struct scope *scope)
{
	return (scope->by & BY_BLAME) || class_has(work->class, IS_TASK);
}

void interval_regroup(struct interval *interval, const struct scope *scope)
{
	bool changed = false;

	if (scope->tasks != TASKS_COMM && !scope->cgroup_depth)
		return;
	interval->scope.tasks = scope->tasks;
	interval->scope.cgroup_depth = scope->cgroup_depth;
	for_each_row(row, interval) {
		const struct work *work = row->work;

		if (!may_change(work, &interval->scope))
			continue;
		row->work = regrouped(work, scope);
		changed |= row->work != work;
		work_release(work);
	}
	if (changed)
		interval_join_rows(interval);
	for (size_t i = 0; i < interval->nr_flights; i++) {
		const struct work *work = interval->flights[i].work;

		interval->flights[i].work = regrouped(work, scope);
		work_release(work);
	}
	interval_join_flights(interval);
}
