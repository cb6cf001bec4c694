// SPDX-License-Identifier: GPL-2.0
/* Work that does not finish, and items that spend their time asleep. */
#include <stdlib.h>
#include <string.h>

#include "why/explain.h"
#include "why/origin.h"
#include "why/rules.h"
#include "why/words.h"

/* Work that has hung is worse than work that is slow by the same multiple of its limit. */
#define STUCK_WEIGHT 15

/* An item "mostly" sleeps from here on. */
#define ASLEEP_FRACTION 0.6

/* One that was running before tracing began is older than it seems, so the lower bar will do. */
static bool is_stuck(const struct evidence *evidence, const struct flight *flight)
{
	return flight->state == FLIGHT_RUNNING && flight->work->name && flight_is_stuck(flight) &&
	       (flight->at_least || reaches(evidence, LIMIT_STUCK, (double)flight->age_ns));
}

static void add_stuck(const struct evidence *evidence, struct findings *findings,
		      const struct flight *flight)
{
	struct finding *finding =
		findings_add(findings, FINDING_STUCK, flight->work,
			     STUCK_WEIGHT * (1 + times_limit(LIMIT_STUCK, (double)flight->age_ns)));

	finding->cpu = flight->cpu;
	finding->ns = flight->age_ns;
	finding->stack = xstrdup(flight->stack);
	finding_say(finding, "%s began %s%s ago%s, and has not finished.", WORK(flight->work),
		    flight->at_least ? "at least " : "", TIME(flight->age_ns), ON_CPU(flight->cpu));
	if (flight->stack)
		finding_say(finding, "It is waiting in %s.", STACK(flight->stack));
	if (flight->count > 1)
		finding_say(finding, "%s%s of its runs are unfinished.",
			    flight->count_at_least ? "At least " : "",
			    format_fixed(NUMBER_BUFFER, flight->count, 0));
	finding->command = next_command(evidence, "report", flight->work, NO_CPU);
}

void find_stuck(const struct evidence *evidence, struct findings *findings)
{
	const struct interval *report = evidence->report;

	for (size_t i = 0; i < report->nr_flights && findings->count < MAX_CANDIDATES; i++) {
		const struct flight *flight = &report->flights[i];
		struct finding *known;

		if (!is_stuck(evidence, flight))
			continue;
		known = finding_about(findings, flight->work);
		if (!known) {
			add_stuck(evidence, findings, flight);
		} else if (!known->ns) {
			known->ns = flight->age_ns;
			finding_say(known,
				    "One run of it has gone on for %s%s, and has not finished.",
				    flight->at_least ? "at least " : "", TIME(flight->age_ns));
		}
	}
}

/* Without a profile, time that it spent preempted or interrupted cannot be left out. */
static uint64_t asleep_ns(const struct row *group)
{
	uint64_t ns = 0;

	if (!group->profile)
		return group->run.total_ns - MIN(group->run.total_ns, group->cpu_ns);
	for_each_entry(entry, group->profile, PROFILE_SLEEP)
		if (!entry->stack || strncmp(entry->stack, PREEMPTED, strlen(PREEMPTED)) != 0)
			ns += entry->ns;
	return ns;
}

/* Some items sleep all day by design. It matters if a process asked for one, or the next waits. */
static bool is_awaited(const struct evidence *evidence, const struct row *group, uint64_t ns)
{
	const struct work *origin = origin_of(evidence, group->work);
	bool is_asked_for = origin && !origin->blame.source.work.name;

	work_release(origin);
	return is_asked_for || group->delay.total_ns >= ns / 4;
}

static void add_sleeper(const struct evidence *evidence, struct findings *findings,
			const struct row *group, uint64_t ns)
{
	/* Many items can sleep at once, and that is not many times worse. */
	double fraction = MIN(fraction_of_run(evidence, ns), 1), share;
	struct finding *finding = finding_about(findings, group->work);
	char *stack = hottest_stack(group->profile, PROFILE_SLEEP, &share);
	bool is_new = !finding;
	const char *subject = is_new ? WORK(group_example(evidence, group->work)) : "It";

	if (is_new) {
		finding =
			findings_add(findings, FINDING_SLEEPS, group_example(evidence, group->work),
				     times_limit(LIMIT_SLEEPS, fraction));
		finding->ns = ns;
		finding->rate = per_second(evidence, group->count);
		finding->stack = xstrdup(stack);
		finding->command =
			next_command(evidence, "profile --of sleep", group->work, NO_CPU);
	}
	if (has_whole_atoms(evidence, group))
		finding_say(finding, "%s mostly waits: a run takes %s, of which %s is on a CPU.",
			    subject, TIME(figure_avg_ns(&group->run)),
			    TIME(group->cpu_ns / group->run.count));
	else
		finding_say(finding, "%s mostly waits: a run takes %s.", subject,
			    TIME(figure_avg_ns(&group->run)));
	if (*STACK(stack))
		finding_say(finding, "%s of the waiting is in %s.", SHARE(share), STACK(stack));
	if (is_new)
		explain_actors(evidence, finding);
	free(stack);
}

void find_sleepers(const struct evidence *evidence, struct findings *findings)
{
	const struct view *groups = &evidence->groups;

	for (size_t i = 0; i < groups->nr_lines && findings->count < MAX_CANDIDATES; i++) {
		const struct row *group = groups->lines[i].row;
		uint64_t ns = asleep_ns(group);

		if (class_has(group->work->class, HAS_OWN_THREADS) && group->run.count &&
		    (double)ns >= ASLEEP_FRACTION * (double)(ns + group->cpu_ns) &&
		    reaches(evidence, LIMIT_SLEEPS, fraction_of_run(evidence, ns)) &&
		    reaches(evidence, LIMIT_SLEEPS_LEAST, (double)ns) &&
		    is_awaited(evidence, group, ns))
			add_sleeper(evidence, findings, group, ns);
	}
}
