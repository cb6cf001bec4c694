// SPDX-License-Identifier: GPL-2.0
#include "why/explain.h"

#include <stdlib.h>

#include "view/hot_paths.h"
#include "why/origin.h"
#include "why/words.h"

/* Fewer samples than this say nothing about shares. */
#define MIN_SAMPLES 10

/* What a function needs of its work's time to be looked at, and to be named beside a larger one. */
#define PATH_PERCENT 5
#define SECOND_PATH_FRACTION 0.2

/* What a part needs of its parent's time, and a function of a whole program's. */
#define MAJOR_FRACTION 0.3
#define PROCESS_FRACTION 0.4

static struct hot_paths paths_of(const struct profile *profile, enum profile_figure figure)
{
	if (figure == PROFILE_CPU && profile_samples(profile, figure) < MIN_SAMPLES)
		return (struct hot_paths){ 0 };
	return hot_paths_find(profile, figure,
			      profile_width_ns(profile, figure) / 100 * PATH_PERCENT);
}

static double fraction_of(uint64_t ns, uint64_t whole_ns)
{
	return whole_ns ? (double)ns / (double)whole_ns : 0;
}

char *hottest_stack(const struct profile *profile, enum profile_figure figure, double *fraction)
{
	struct hot_paths paths = paths_of(profile, figure);
	char *stack = paths.count ? xstrdup(paths.all[0].stack) : NULL;

	*fraction = stack ? fraction_of(paths.all[0].ns, profile_width_ns(profile, figure)) : 0;
	hot_paths_free(&paths);
	return stack;
}

static void explain_functions(struct finding *finding, const struct profile *profile)
{
	struct hot_paths paths = paths_of(profile, PROFILE_CPU);

	for (size_t i = 0; i < paths.count; i++) {
		const struct hot_path *path = &paths.all[i];
		double fraction = fraction_of(path->ns, profile_width_ns(profile, PROFILE_CPU));

		if (!is_kernel_stack(path->stack) ||
		    (finding->stack && fraction < SECOND_PATH_FRACTION))
			continue;
		finding_say(finding, "%s%s is in %s%s.", SHARE(fraction),
			    finding->stack ? " more" : " of that",
			    path->is_spread ? "functions called by " : "", STACK(path->stack));
		if (finding->stack)
			break;
		finding->stack = xstrdup(path->stack);
	}
	hot_paths_free(&paths);
}

/* The largest part, if it has enough of the group's time to speak for it; or NULL. */
static const struct row *major_part(const struct evidence *evidence, const struct row *group)
{
	const struct row *part = largest_part(evidence, group->work);

	return part && fraction_of(part->cpu_ns, group->cpu_ns) >= MAJOR_FRACTION ? part : NULL;
}

void explain_inside(const struct evidence *evidence, struct finding *finding,
		    const struct row *group)
{
	const struct row *part = major_part(evidence, group);

	explain_functions(finding, group->profile);
	if (part)
		finding_say(finding, "%s of its time goes to %s.",
			    SHARE(fraction_of(part->cpu_ns, group->cpu_ns)),
			    WORK(group_example(evidence, part->work)));
}

void explain_rate(const struct evidence *evidence, struct finding *finding, const struct row *group)
{
	const struct row *part = major_part(evidence, group);
	uint64_t packets = part && part->work->class == CLASS_NAPI ? part->extras[NAPI_PACKETS] : 0;

	if (packets)
		finding_say(finding, "That is %s packets a second, at %s each.",
			    RATE(per_second(evidence, packets)), TIME(part->cpu_ns / packets));
	else if (group->count && !class_has(group->work->class, IS_TASK) &&
		 has_whole_atoms(evidence, group))
		finding_say(finding, "It runs %s times a second, for %s each.",
			    RATE(per_second(evidence, group->count)),
			    TIME(group->cpu_ns / group->count));
}

/* What a process does in the kernel is often what sets the work off. */
static void explain_process(const struct evidence *evidence, struct finding *finding)
{
	const struct source *source = &finding->origin->blame.source;
	const struct row *group = source->work.name ? NULL : group_of_source(evidence, source);
	double fraction = 0;
	char *stack;

	if (!group || class_has(group->work->class, IS_KERNEL_WORK))
		return;
	stack = hottest_stack(group->profile, PROFILE_CPU, &fraction);
	if (is_kernel_stack(stack) && fraction >= PROCESS_FRACTION)
		finding_say(finding, "That program spends %s of its own time in %s.",
			    SHARE(fraction), STACK(stack));
	free(stack);
}

void explain_actors(const struct evidence *evidence, struct finding *finding)
{
	const struct work *displaced = mostly_displaced(evidence, finding->work);
	bool repeats = class_has(finding->work->class, HAS_OWN_THREADS) &&
		       raises_itself(evidence, finding->work);

	finding->origin = origin_of(evidence, finding->work);
	if (finding->origin) {
		finding_say(finding, "%s set off mostly by %s.",
			    repeats ? "It keeps restarting itself, and is otherwise" : "It is",
			    ACTOR(evidence, &finding->origin->blame));
		explain_process(evidence, finding);
	} else if (repeats) {
		finding_say(finding, "It keeps restarting itself.");
	}
	if (displaced && displaced != finding->origin && finding->kind != FINDING_SLEEPS)
		finding_say(finding, "It takes the CPU mostly from %s.",
			    ACTOR(evidence, &displaced->blame));
	work_release(displaced);
}
