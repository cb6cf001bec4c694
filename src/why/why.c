// SPDX-License-Identifier: GPL-2.0
#include "why/why.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "view/pauses.h"
#include "why/explain.h"
#include "why/origin.h"
#include "why/rules.h"
#include "why/words.h"

#define RELATED_SHOWN 2

/* From this share of the CPUs' time, system calls are worth a look of their own. */
#define MUCH_SYSTEM_FRACTION 0.25

static bool is_set_off_by(const struct finding *finding, const struct finding *cause)
{
	for (size_t i = 0; i < finding->raisers.count; i++)
		if (finding_includes(cause, finding->raisers.all[i]))
			return true;
	return false;
}

static bool is_on_a_line(const struct work *work)
{
	return (work->class == CLASS_IRQ || work->class == CLASS_IRQ_THREAD) &&
	       work->number != NO_NUMBER;
}

/* One finding may know the process, and the other only that there were several of that name. */
static bool same_actor(const struct blame *a, const struct blame *b)
{
	const struct work *works[2];
	bool same;

	for (int i = 0; i < 2; i++) {
		struct work named = { .blame = i ? *b : *a };

		if (!a->source.task.pid || !b->source.task.pid)
			named.blame.source.task.pid = 0;
		works[i] = work_intern(&named);
	}
	same = works[0] == works[1];
	work_release(works[0]);
	work_release(works[1]);
	return same;
}

static bool are_one_trouble(const struct finding *a, const struct finding *b)
{
	if (a->origin && b->origin && same_actor(&a->origin->blame, &b->origin->blame))
		return true;
	if (is_on_a_line(a->work) && is_on_a_line(b->work) && a->work->number == b->work->number)
		return true;
	if (a->work->device && b->work->device && !strcmp(a->work->device, b->work->device))
		return true;
	return is_set_off_by(a, b) || is_set_off_by(b, a);
}

static bool is_set_off_by_a_process(const struct finding *finding)
{
	return finding->origin && !finding->origin->blame.source.work.name;
}

static void say_related(const struct evidence *evidence, struct finding *finding,
			const struct finding *related)
{
	if (related->kind == FINDING_SLEEPS || related->kind == FINDING_STUCK)
		finding_say(finding, "With it, %s waits for %s%s%s.", WORK(related->work),
			    TIME(related->ns), related->stack ? " in " : "", STACK(related->stack));
	else
		finding_say(finding, "With it comes %s: %s runs a second, and %s of a CPU.",
			    WORK(related->work), RATE(related->rate), SHARE(related->fraction));
	if (is_set_off_by_a_process(related) && !is_set_off_by_a_process(finding))
		finding_say(finding, "That is set off mostly by %s.",
			    ACTOR(evidence, &related->origin->blame));
}

/* The worst of the later findings that is the same trouble as this one, or NULL. */
static struct finding *next_related(const struct findings *findings, struct finding *finding)
{
	for (struct finding *other = finding + 1; other < findings->all + findings->count; other++)
		if (are_one_trouble(finding, other))
			return other;
	return NULL;
}

/* Works that one cause keeps busy are one trouble. The worst speaks for the others. */
static void join_related(const struct evidence *evidence, struct findings *findings)
{
	struct finding *other;

	findings_sort(findings);
	for_each_finding(finding, findings)
		add_raisers(evidence, finding);
	for_each_finding(finding, findings) {
		while ((other = next_related(findings, finding))) {
			if (finding->related.count < RELATED_SHOWN)
				say_related(evidence, finding, other);
			work_list_add(&finding->related, other->work);
			for (size_t i = 0; i < other->raisers.count; i++)
				work_list_add(&finding->raisers, other->raisers.all[i]);
			findings_remove(findings, other);
		}
	}
}

static void say_delayed(struct finding *finding)
{
	const struct row *worst = NULL;
	size_t count = finding->delayed.nr_rows;
	char *others = NULL;

	for_each_row(row, &finding->delayed)
		if (!worst || row->delay.max.ns > worst->delay.max.ns)
			worst = row;
	if (!worst)
		return;
	if (count > 1)
		others = xasprintf(", and %zu other%s waited too", count - 1, count > 2 ? "s" : "");
	if (row_is_timer_interrupt(worst))
		finding_say(finding, "Meanwhile the timer interrupt came up to %s late%s.",
			    TIME(worst->delay.max.ns), others ?: "");
	else
		finding_say(finding, "Meanwhile %s waited up to %s to start%s.",
			    finding->work && same_group(worst->work, finding->work)
				    ? "its own next run"
				    : WORK(worst->work),
			    TIME(worst->delay.max.ns), others ?: "");
	free(others);
}

struct findings why_find(const struct view *view)
{
	struct findings findings = { 0 };
	struct evidence evidence;

	evidence_gather(&evidence, view);
	find_busy_works(&evidence, &findings);
	find_crowded_devices(&evidence, &findings);
	find_squeezes(&evidence, &findings);
	find_busy_cpus(&evidence, &findings);
	find_stuck(&evidence, &findings);
	find_sleepers(&evidence, &findings);
	find_intruders(&evidence, &findings);
	join_related(&evidence, &findings);
	find_stolen(&evidence, &findings);
	find_waits(&evidence, &findings);
	evidence_free(&evidence);

	findings_sort(&findings);
	while (findings.count > MAX_FINDINGS)
		findings_remove(&findings, &findings.all[findings.count - 1]);
	for_each_finding(finding, &findings)
		say_delayed(finding);
	return findings;
}

/* The program that spent the most time in system calls, and where; or NULL if none stands out. */
static char *describe_system_calls(const struct view *view)
{
	struct evidence evidence;
	char *text = NULL;

	evidence_gather(&evidence, view);
	for (size_t i = 0; i < evidence.groups.nr_lines && !text; i++) {
		const struct row *group = evidence.groups.lines[i].row;
		const struct work *task = group_example(&evidence, group->work);
		double share, fraction = fraction_of_run(&evidence, group->cpu_ns);
		char *stack;

		if (fraction < MUCH_SYSTEM_FRACTION)
			break;
		if (class_has(task->class, IS_KERNEL_WORK) || !task->number)
			continue;
		stack = hottest_stack(group->profile, PROFILE_CPU, &share);
		if (is_kernel_stack(stack) && share * fraction >= MUCH_SYSTEM_FRACTION)
			text = xasprintf("But %s spends %s of a CPU in the kernel, in %s.",
					 WORK(group->work), SHARE(share * fraction), STACK(stack));
		free(stack);
	}
	evidence_free(&evidence);
	return text;
}

static char *describe_time_elsewhere(const struct interval *report)
{
	struct cpu_time time = interval_cpu_time(report);
	double total_ns = (double)cpu_time_total_ns(&time);
	const char *hint = "If it comes and goes, try -d 60.";

	if (!interval_is_complete(report))
		hint = "Some events were lost: see -j.";
	if (total_ns <= 0)
		return xstrdup(hint);
	if ((double)time.system_ns >= MUCH_SYSTEM_FRACTION * total_ns)
		return xasprintf(
			"Programs spend %s in the kernel; kworkbpf profile --sched shows where.",
			SHARE((double)time.system_ns / total_ns));
	return xasprintf("The CPUs ran programs for %s of the time. %s",
			 SHARE((double)(time.user_ns + time.system_ns) / total_ns), hint);
}

struct texts why_describe_health(const struct view *view)
{
	struct texts lines = { 0 };

	*APPEND(lines.items, lines.count) =
		xasprintf("No trouble found in %s: the kernel's own work took %s of one CPU.",
			  TIME(view->interval.elapsed_ns),
			  SHARE(view_percent(view, view->total.work_ns) / 100));
	*APPEND(lines.items, lines.count) =
		describe_system_calls(view) ?: describe_time_elsewhere(&view->interval);
	return lines;
}
