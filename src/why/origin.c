// SPDX-License-Identifier: GPL-2.0
#include "why/origin.h"

#include <string.h>

#include "view/pauses.h"

#define MAX_STEPS 4

/* Where a work mostly raises itself, another source needs this much of its time to be named. */
#define MIN_SOURCE_FRACTION 0.05

/* A work that raises this much of another is part of the same trouble. */
#define RAISER_FRACTION 0.2

/* How much of an actor's identity is kept, from the most to the least. */
enum detail {
	WITH_PID,
	WITH_NAME,
	ONLY_CGROUP,
	NR_DETAILS
};

/* Adds one, so that a row without CPU time still counts. */
static uint64_t weight_of(const struct row *row)
{
	return row->cpu_ns + 1;
}

static const struct work *actor_of(const struct blame *blame, bool is_source, enum detail detail)
{
	struct work actor = { 0 };

	actor.blame.source_cgroup = is_source ? blame->source_cgroup : blame->cgroup;
	if (detail != ONLY_CGROUP)
		actor.blame.source =
			is_source ? blame->source : (struct source){ .task = blame->task };
	if (detail != WITH_PID)
		actor.blame.source.task.pid = 0;
	return work_intern(&actor);
}

static bool names_somebody(const struct blame *actor)
{
	const char *path = actor->source_cgroup.path;

	if (actor->source.work.name || task_is_known(&actor->source.task))
		return !is_idle_task(&actor->source.task) && !is_tracer(&actor->source.task);
	return path && strcmp(path, "/") != 0;
}

/* A group's time by actor. */
struct actor_times {
	struct interval actors; /* a row's cpu_ns is its weight */
	uint64_t counted;	/* their sum */
	uint64_t whole;		/* with what was left out */
};

/* What a group raised itself has no other source, nor has a thread's slice after a preemption. */
static bool has_outside_source(const struct work *work)
{
	const struct source *source = &work->blame.source;
	bool is_known = source->work.name || task_is_known(&source->task);

	return !is_work_named(work, source) && (is_known || !class_has(work->class, IS_TASK));
}

static struct actor_times actor_times_of(const struct evidence *evidence, const struct work *work,
					 bool is_source, enum detail detail)
{
	struct actor_times times = { 0 };

	for_each_row(row, evidence->report) {
		const struct work *actor;

		if (!same_group(row->work, work) || row->work->blame.other)
			continue;
		times.whole += weight_of(row);
		if (is_source && !has_outside_source(row->work))
			continue;
		actor = actor_of(&row->work->blame, is_source, detail);
		interval_row(&times.actors, actor, ALL_CPUS)->cpu_ns += weight_of(row);
		times.counted += weight_of(row);
		work_release(actor);
	}
	return times;
}

static bool has_more_than(const struct actor_times *times, const struct row *actor, double fraction)
{
	return (double)actor->cpu_ns > fraction * (double)times->counted &&
	       (double)actor->cpu_ns >= MIN_SOURCE_FRACTION * (double)times->whole &&
	       names_somebody(&actor->work->blame);
}

static const struct work *majority_at(const struct evidence *evidence, const struct work *work,
				      bool is_source, enum detail detail)
{
	struct actor_times times = actor_times_of(evidence, work, is_source, detail);
	const struct work *found = NULL;

	for_each_row(actor, &times.actors)
		if (has_more_than(&times, actor, 0.5))
			found = work_hold(actor->work);
	interval_free(&times.actors);
	return found;
}

static const struct work *majority(const struct evidence *evidence, const struct work *work,
				   bool is_source)
{
	const struct work *found = NULL;

	for (enum detail detail = 0; detail < NR_DETAILS && !found; detail++)
		found = majority_at(evidence, work, is_source, detail);
	return found;
}

const struct work *mostly_displaced(const struct evidence *evidence, const struct work *work)
{
	return class_has(work->class, IS_TASK) ? NULL : majority(evidence, work, false);
}

static bool is_timeout(const struct work *work, const struct work *source)
{
	const struct work_ref *raiser = &source->blame.source.work;

	return class_has(work->class, IS_TASK) && raiser->name &&
	       (raiser->class == CLASS_TIMER || raiser->class == CLASS_HRTIMER);
}

/* The tick raises all kinds of unrelated work, and a timeout only ends a thread's own nap. */
static bool is_incidental(const struct work *work, const struct work *source,
			  const struct row *group)
{
	return row_is_timer_interrupt(group) || is_timeout(work, source) ||
	       same_group(group->work, work);
}

/* Nothing raises an interrupt, but its largest part may have a source: a timer, or a call. */
static const struct work *source_of(const struct evidence *evidence, const struct work *work)
{
	const struct row *part = work->class == CLASS_IRQ ? largest_part(evidence, work) : NULL;
	const struct work *source = majority(evidence, part ? part->work : work, true);
	const struct row *group = source ? group_of_source(evidence, &source->blame.source) : NULL;

	if (group && is_incidental(work, source, group)) {
		work_release(source);
		return NULL;
	}
	return source;
}

const struct work *origin_of(const struct evidence *evidence, const struct work *work)
{
	const struct work *origin = source_of(evidence, work);

	for (int step = 0; origin && step < MAX_STEPS; step++) {
		const struct row *group = group_of_source(evidence, &origin->blame.source);
		const struct work *earlier;

		if (!group || !class_has(group->work->class, IS_KERNEL_WORK))
			break;
		earlier = source_of(evidence, group->work);
		if (!earlier || is_work_named(work, &earlier->blame.source)) {
			work_release(earlier);
			break;
		}
		work_release(origin);
		origin = earlier;
	}
	return origin;
}

void add_raisers(const struct evidence *evidence, struct finding *finding)
{
	struct actor_times times = actor_times_of(evidence, finding->work, true, WITH_NAME);
	const struct row *group;

	for_each_row(actor, &times.actors) {
		if (!has_more_than(&times, actor, RAISER_FRACTION))
			continue;
		group = group_of_source(evidence, &actor->work->blame.source);
		if (group && !is_incidental(finding->work, actor->work, group))
			work_list_add(&finding->raisers, group->work);
	}
	group = finding->origin ? group_of_source(evidence, &finding->origin->blame.source) : NULL;
	if (group)
		work_list_add(&finding->raisers, group->work);
	interval_free(&times.actors);
}

bool raises_itself(const struct evidence *evidence, const struct work *work)
{
	uint64_t whole = 0, own = 0;

	for_each_row(row, evidence->report) {
		if (!same_group(row->work, work))
			continue;
		whole += weight_of(row);
		own += is_work_named(work, &row->work->blame.source) ? weight_of(row) : 0;
	}
	return own > whole / 2;
}
