// SPDX-License-Identifier: GPL-2.0
#include "diff/common.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/describe.h"

struct sides {
	struct interval *runs;
	struct scope *scopes;
	const char *const *files;
};

static bool has_texts(const struct texts *all, const struct texts *wanted)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (!texts_has(all, wanted->items[i]))
			return false;
	return true;
}

static bool has_pids(const struct scope *all, const struct scope *wanted)
{
	for (size_t i = 0; i < wanted->nr_pids; i++) {
		size_t at = 0;

		while (at < all->nr_pids && all->pids[at] != wanted->pids[i])
			at++;
		if (at == all->nr_pids)
			return false;
	}
	return true;
}

static int refuse(const struct sides *sides, const char *reason)
{
	char *a = describe_filters(&sides->runs[BEFORE].scope);
	char *b = describe_filters(&sides->runs[AFTER].scope);

	log_note("cannot compare: %s. %s was saved with%s, and %s with%s", reason,
		 sides->files[BEFORE], *a ? a : " no filter", sides->files[AFTER],
		 *b ? b : " no filter");
	free(a);
	free(b);
	return -EINVAL;
}

/* The kernel applies these filters, so they cannot be put to the other run afterwards. */
static int check_tasks(const struct sides *sides)
{
	const struct scope *a = &sides->scopes[BEFORE], *b = &sides->scopes[AFTER];

	if (!has_pids(a, b) || !has_pids(b, a))
		return refuse(sides, "-p acts while tracing, so it must be the same in both runs");
	if (strcmp(a->cgroup ?: "", b->cgroup ?: "") != 0)
		return refuse(sides,
			      "--cgroup acts while tracing, so it must be the same in both runs");
	return 0;
}

static const struct cpu_set *traced_cpus(const struct sides *sides, enum side side)
{
	const struct cpu_set *chosen = &sides->scopes[side].cpus;

	return cpus_count(chosen) ? chosen : &sides->runs[side].online;
}

static int narrow_cpus(const struct sides *sides)
{
	const struct cpu_set *a = traced_cpus(sides, BEFORE), *b = traced_cpus(sides, AFTER);
	struct cpu_set common = { 0 };

	/* Two whole machines are compared whole, whatever their sizes. */
	if (!cpus_count(&sides->scopes[BEFORE].cpus) && !cpus_count(&sides->scopes[AFTER].cpus))
		return 0;
	for (int cpu = 0; (cpu = cpus_next(a, cpu)) >= 0; cpu++)
		if (cpus_has(b, cpu))
			cpus_add(&common, cpu);
	if (!cpus_count(&common))
		return refuse(sides, "the runs have no CPU in common");
	for (enum side side = 0; side < NR_SIDES; side++)
		if (cpus_count(traced_cpus(sides, side)) > cpus_count(&common) &&
		    !(sides->runs[side].scope.by & BY_CPU))
			return refuse(sides, "a run that traced more CPUs than the other must be "
					     "saved with --by cpu");
	for (enum side side = 0; side < NR_SIDES; side++) {
		if (cpus_count(traced_cpus(sides, side)) > cpus_count(&common))
			log_note("only %s has some CPUs, which are left out", sides->files[side]);
		sides->scopes[side].cpus = common;
	}
	return 0;
}

static void filter_run(struct interval *run, const struct texts *names)
{
	struct scope scope = run->scope;
	struct view view;

	scope.names = *names;
	view_gather(&view, run, &scope);
	scope_copy(&view.interval.scope, &run->scope);
	interval_free(run);
	interval_add(run, &view.interval);
	view_free(&view);
}

/* Whether the other run's -n may have left out works that this one has. */
static bool has_more_names(const struct sides *sides, enum side side)
{
	const struct texts *own = &sides->runs[side].scope.names;
	const struct texts *other = &sides->runs[!side].scope.names;

	return other->count && (!own->count || !has_texts(other, own));
}

static int narrow_names(const struct sides *sides)
{
	struct interval *runs = sides->runs;
	bool wider[NR_SIDES] = { has_more_names(sides, BEFORE), has_more_names(sides, AFTER) };

	for (enum side side = 0; side < NR_SIDES; side++) {
		if (wider[side] && (runs[side].scope.by & BY_SUMS))
			return refuse(sides, "-n cannot be put to a run that was summed by class "
					     "or queue");
		if (wider[side])
			filter_run(&runs[side], &runs[!side].scope.names);
	}
	if (wider[BEFORE] && wider[AFTER] && !runs[BEFORE].nr_rows && !runs[AFTER].nr_rows)
		return refuse(sides, "the runs have no work in common");
	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct texts *names = &runs[!side].scope.names;
		struct texts *shown = &sides->scopes[side].names;

		if (!wider[side])
			continue;
		log_note("%s was saved with -n, so the other works of %s are left out",
			 sides->files[!side], sides->files[side]);
		for (size_t i = 0, count = shown->count ? 0 : names->count; i < count; i++)
			texts_add(shown, names->items[i]);
	}
	return 0;
}

static void narrow_classes(const struct sides *sides)
{
	struct scope *a = &sides->scopes[BEFORE], *b = &sides->scopes[AFTER];

	for_each_class(class, a->classes ^ b->classes)
		log_note("only %s has %s, which is left out",
			 sides->files[a->classes & CLASS_BIT(class) ? BEFORE : AFTER],
			 class_name(class));
	a->classes = b->classes = a->classes & b->classes;
}

/* A row's counters are in the order of their names, so the order matters here. */
static bool same_counters(const struct texts *a, const struct texts *b)
{
	size_t same = 0;

	while (same < MIN(a->count, b->count) && !strcmp(a->items[same], b->items[same]))
		same++;
	return same == MAX(a->count, b->count);
}

static void narrow_figures(struct scope *a, struct scope *b)
{
	unsigned int in_a = a->by & BY_SUMS, in_b = b->by & BY_SUMS;
	/* A run with names can be summed as the other was. Two sums always share the class. */
	unsigned int sums =
		in_a && in_b ? (in_a & in_b) | ((in_a ^ in_b) ? BY_CLASS : 0) : in_a | in_b;

	a->by = b->by = (a->by & b->by & ~BY_SUMS) | sums;
	a->delay = b->delay = a->delay && b->delay;
	if (!same_counters(&a->counters, &b->counters)) {
		texts_free(&a->counters);
		texts_free(&b->counters);
	}
}

int keep_common(struct interval runs[NR_SIDES], struct scope scopes[NR_SIDES],
		const char *const files[NR_SIDES])
{
	struct sides sides = { runs, scopes, files };
	int err;

	if (!(scopes[BEFORE].classes & scopes[AFTER].classes))
		return log_fail(-EINVAL, "%s and %s have no class in common", files[BEFORE],
				files[AFTER]);
	err = check_tasks(&sides) ?: narrow_cpus(&sides) ?: narrow_names(&sides);
	if (err)
		return err;
	narrow_classes(&sides);
	narrow_figures(&scopes[BEFORE], &scopes[AFTER]);
	return 0;
}
