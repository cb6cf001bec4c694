// SPDX-License-Identifier: GPL-2.0
/* Work that takes much of a CPU, and interrupts that come too often. */
#include <math.h>
#include <stdlib.h>

#include "view/kernel_counts.h"
#include "view/pauses.h"
#include "why/explain.h"
#include "why/rules.h"
#include "why/words.h"

/* With this much of a group's time on one CPU, the finding is about that CPU. */
#define ONE_CPU_FRACTION 0.8

static bool is_whole_kernel_work(const struct work *work)
{
	return class_has(work->class, IS_KERNEL_WORK) && !work_is_part(work);
}

/* How much of the group's CPU time is its own, and not that of the tracer's hooks. */
static double own_fraction(const struct row *group)
{
	return group->cpu_ns ? (double)own_cpu_ns(group) / (double)group->cpu_ns : 0;
}

/*
 * The fraction of a CPU that the group takes. Interrupts run on every CPU of a large machine, so
 * only their busiest counts. A thread moves from CPU to CPU, so all its time does.
 */
static double load_of(const struct evidence *evidence, const struct row *group)
{
	uint64_t ns = class_has(group->work->class, INTERRUPTS)
			      ? busiest_share(group, NO_CPU).cpu_ns
			      : group->cpu_ns;

	return reaches(evidence, LIMIT_BUSY_LEAST, (double)ns)
		       ? own_fraction(group) * fraction_of_run(evidence, ns)
		       : 0;
}

static double highest_rate(const struct evidence *evidence, const struct row *group)
{
	uint64_t count = 0;

	for (size_t i = 0; group->work->class == CLASS_IRQ && i < group->nr_shares; i++)
		count = MAX(count, group->shares[i].count);
	return per_second(evidence, count);
}

/*
 * Each handler of a shared line declines the others' interrupts. These are the ones all declined.
 */
static uint64_t unclaimed(const struct evidence *evidence, const struct row *group)
{
	uint64_t declined = group->extras[IRQ_UNHANDLED], claimed = 0;
	int line;

	if (group->work->class != CLASS_IRQ || declined <= group->count / 2)
		return 0;
	line = group_example(evidence, group->work)->number;
	for_each_row(row, evidence->report)
		if (row->work->class == CLASS_IRQ && row->work->number == line &&
		    !same_group(row->work, group->work))
			claimed += row->count - MIN(row->count, row->extras[IRQ_UNHANDLED]);
	return declined - MIN(declined, claimed);
}

static void say_load(const struct evidence *evidence, struct finding *finding,
		     const struct row *group)
{
	struct cpu_share first = busiest_share(group, NO_CPU),
			 next = busiest_share(group, first.cpu);
	const struct cpu_set *chosen = &evidence->report->scope.cpus;

	if (first.cpu == NO_CPU ||
	    (double)first.cpu_ns < ONE_CPU_FRACTION * (double)group->cpu_ns) {
		finding->fraction = fraction_of_run(evidence, group->cpu_ns);
		finding_say(finding, "The kernel spends %s of one CPU's time %s, over %zu CPUs.",
			    SHARE(finding->fraction), ACTIVITY(finding->work), group->nr_shares);
		return;
	}
	finding->cpu = first.cpu;
	finding->fraction = fraction_of_run(evidence, first.cpu_ns);
	finding_say(finding, "CPU %d spends %s of its time %s.", first.cpu,
		    SHARE(finding->fraction), ACTIVITY(finding->work));
	if (class_has(group->work->class, INTERRUPTS) && !evidence->of_tasks &&
	    (cpus_count(chosen) ?: cpus_count(&evidence->report->online)) > 1)
		finding_say(finding, "No other CPU has over %.0f %%.",
			    floor(100 * fraction_of_run(evidence, next.cpu_ns)) + 1);
}

/* No sample can be taken inside an interrupt, so its parts and their sources say more. */
static char *command_for(const struct evidence *evidence, const struct finding *finding)
{
	const struct work *work = finding->work;

	if (work->class != CLASS_IRQ)
		return next_command(evidence, "profile", work, finding->cpu);
	return next_command(evidence,
			    largest_part(evidence, work) ? "report -k all --by source-stack"
							 : "report --by cpu -F +rate,+unhandled",
			    work, NO_CPU);
}

struct finding *add_busy(const struct evidence *evidence, struct findings *findings,
			 const struct row *group, enum finding_kind kind, double score)
{
	struct finding *finding =
		findings_add(findings, kind, group_example(evidence, group->work), score);
	char *gpes = work_is_acpi(group->work) ? describe_gpes(evidence->report) : NULL;

	finding->rate = per_second(evidence, group->count);
	say_load(evidence, finding, group);
	explain_inside(evidence, finding, group);
	explain_rate(evidence, finding, group);
	if (gpes)
		finding_say(finding, "%s", gpes);
	free(gpes);
	explain_actors(evidence, finding);
	finding->command = command_for(evidence, finding);
	return finding;
}

/* An interrupt or a softirq cannot be preempted, so long ones hurt more than their share says. */
static bool runs_long(const struct evidence *evidence, const struct row *group, double load)
{
	return class_has(group->work->class, INTERRUPTS) && group->run.count &&
	       reaches(evidence, LIMIT_LONG_RUNS, load) &&
	       reaches(evidence, LIMIT_LONG_RUN, (double)figure_percentile_ns(&group->run, 750));
}

static void examine(const struct evidence *evidence, struct findings *findings,
		    const struct row *group)
{
	enum limit limit = row_is_timer_interrupt(group) ? LIMIT_BUSY_TICK : LIMIT_BUSY;
	double load = load_of(evidence, group), score = times_limit(limit, load);
	double rate = highest_rate(evidence, group);
	double ignored = per_second(evidence, unclaimed(evidence, group));

	if (reaches(evidence, LIMIT_UNHANDLED, ignored))
		finding_say(
			add_busy(evidence, findings, group, FINDING_STORM,
				 MAX(score, count_score(LIMIT_UNHANDLED, ignored))),
			"Nobody handles %s of these interrupts a second: each driver on the line "
			"says that they are not its own.",
			RATE(ignored));
	else if (reaches(evidence, LIMIT_STORM, rate))
		add_busy(evidence, findings, group, FINDING_STORM,
			 MAX(score, count_score(LIMIT_STORM, rate)));
	else if (reaches(evidence, limit, load) || runs_long(evidence, group, load))
		add_busy(evidence, findings, group, FINDING_BUSY, score);
}

void find_busy_works(const struct evidence *evidence, struct findings *findings)
{
	const struct view *groups = &evidence->groups;

	for (size_t i = 0; i < groups->nr_lines && findings->count < MAX_CANDIDATES; i++)
		if (is_whole_kernel_work(groups->lines[i].row->work))
			examine(evidence, findings, groups->lines[i].row);
}

static uint64_t time_on(const struct row *row, int cpu)
{
	for (size_t i = 0; i < row->nr_shares; i++)
		if (row->shares[i].cpu == cpu)
			return (uint64_t)(own_fraction(row) * (double)row->shares[i].cpu_ns);
	return 0;
}

/* Many works that are each too small for a finding may still fill a CPU together. */
void find_busy_cpus(const struct evidence *evidence, struct findings *findings)
{
	int cpu = evidence->view->busiest_cpu;
	const struct row *largest = NULL;
	uint64_t ns = 0;

	for_each_row(group, &evidence->groups.interval) {
		if (!is_whole_kernel_work(group->work) || finding_about(findings, group->work))
			continue;
		ns += time_on(group, cpu);
		if (!largest || time_on(group, cpu) > time_on(largest, cpu))
			largest = group;
	}
	if (largest && reaches(evidence, LIMIT_BUSY_CPU, fraction_of_run(evidence, ns)) &&
	    reaches(evidence, LIMIT_BUSY_LEAST, (double)ns))
		finding_say(add_busy(evidence, findings, largest, FINDING_BUSY,
				     times_limit(LIMIT_BUSY_CPU, fraction_of_run(evidence, ns))),
			    "With smaller kinds of kernel work, it takes %s of CPU %d.",
			    SHARE(fraction_of_run(evidence, ns)), cpu);
}
