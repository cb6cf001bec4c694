// SPDX-License-Identifier: GPL-2.0
/* Work that one process sets off, and that takes the CPU from another. It may be very small. */
#include <string.h>

#include "why/explain.h"
#include "why/rules.h"
#include "why/words.h"

/* Whoever asks about one service wants its neighbours named before the machine's usual work. */
#define INTRUDER_BONUS 3

/* Of the parts only a cross-CPU call counts: its interrupt has no source of its own. */
static bool is_intrusion(const struct evidence *evidence, const struct work *work)
{
	const struct task *source = &work->blame.source.task, *victim = &work->blame.task;
	const char *cgroup = work->blame.source_cgroup.path, *own = work->blame.cgroup.path;

	if (!work->name || class_has(work->class, IS_TASK) ||
	    (work_is_part(work) && work->class != CLASS_IPI))
		return false;
	if (evidence->report->scope.cgroup && cgroup && own && !strcmp(cgroup, own))
		return false;
	return source->pid && victim->pid && source->pid != victim->pid && !is_tracer(source) &&
	       !is_tracer(victim);
}

static void add_intruder(const struct evidence *evidence, struct findings *findings,
			 const struct row *sum)
{
	double fraction = fraction_of_run(evidence, sum->cpu_ns);
	struct finding *finding =
		findings_add(findings, FINDING_BUSY, group_example(evidence, sum->work),
			     INTRUDER_BONUS + times_limit(LIMIT_BUSY, fraction));

	finding->cpu = sum->nr_shares == 1 ? sum->shares[0].cpu : NO_CPU;
	finding->fraction = fraction;
	finding->rate = per_second(evidence, sum->count);
	finding_say(finding, "Because of another process, the kernel spends %s of the time %s%s.",
		    SHARE(fraction), ACTIVITY(finding->work), ON_CPU(finding->cpu));
	explain_inside(evidence, finding, sum);
	explain_rate(evidence, finding, sum);
	explain_actors(evidence, finding);
	finding->command = next_command(evidence, "report --by source,source-stack", finding->work,
					finding->cpu);
}

/* An item that was queued before tracing began has no known source, and may be a neighbour's. */
static bool is_item_without_source(const struct finding *finding)
{
	return finding->work && class_has(finding->work->class, HAS_OWN_THREADS) &&
	       !finding->origin;
}

void find_intruders(const struct evidence *evidence, struct findings *findings)
{
	struct view intrusions = { .interval.elapsed_ns = evidence->report->elapsed_ns };
	struct evidence narrowed;

	if (!evidence->focused)
		return;
	for_each_finding(finding, findings)
		finding->score += is_item_without_source(finding) ? INTRUDER_BONUS : 0;
	scope_copy(&intrusions.interval.scope, &evidence->report->scope);
	for_each_row(row, evidence->report)
		if (is_intrusion(evidence, row->work))
			row_add(interval_row(&intrusions.interval, row->work, row->cpu), row);
	evidence_gather(&narrowed, &intrusions);
	for (size_t i = 0; i < narrowed.groups.nr_lines && findings->count < MAX_CANDIDATES; i++) {
		const struct row *sum = narrowed.groups.lines[i].row;
		struct finding *known = finding_about(findings, sum->work);

		if (!reaches(evidence, LIMIT_INTRUDER, fraction_of_run(evidence, sum->cpu_ns)) &&
		    !reaches(evidence, LIMIT_INTRUDER_RATE, per_second(evidence, sum->count)))
			continue;
		if (!known)
			add_intruder(&narrowed, findings, sum);
		else if (!is_item_without_source(known))
			known->score += INTRUDER_BONUS;
	}
	evidence_free(&narrowed);
	view_free(&intrusions);
}
