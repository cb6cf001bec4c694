// SPDX-License-Identifier: GPL-2.0
/* Long waits. Each becomes a finding, unless it is part of a trouble that already has one. */
#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "view/pauses.h"
#include "why/rules.h"
#include "why/wait.h"
#include "why/words.h"

#define HOLDERS_SHOWN 3
#define HOLDER_FRACTION 0.05

static bool is_about_a_wait(const struct finding *finding)
{
	return finding->kind == FINDING_STALLED || finding->kind == FINDING_STARVED;
}

/* Tasks are compared by name, since a script may start the same program again and again. */
static bool same_holder(const struct source *a, const struct source *b)
{
	if (a->work.name && b->work.name)
		return a->work.class == b->work.class && !strcmp(a->work.name, b->work.name);
	return a->work.name == b->work.name && !strncmp(a->task.comm, b->task.comm, COMM_LEN);
}

static bool is_culprit_of(const struct source *holder, const struct finding *finding)
{
	if (is_about_a_wait(finding))
		return finding->holder && same_holder(holder, &finding->holder->blame.source);
	for (size_t i = 0; i < finding->related.count; i++)
		if (is_work_named(finding->related.all[i], holder))
			return true;
	return finding->work && is_work_named(finding->work, holder);
}

static bool is_behind(const struct wait *wait, const struct finding *finding)
{
	return wait->max.holder && wait->cause != CAUSE_PAUSE &&
	       is_culprit_of(&wait->max.holder->blame.source, finding);
}

/* The longest wait may have no holder, although one work has much of all the waiting. */
static bool is_much_behind(const struct wait *wait, const struct finding *finding)
{
	const struct profile *profile = wait->row && !wait->is_timer ? wait->row->profile : NULL;
	uint64_t ns = 0;

	/* A long stall whose holder is known is a trouble of its own. */
	if (wait->max.holder && times_limit(LIMIT_STALLED, (double)wait->max.ns) >= 1)
		return false;
	for_each_entry(entry, profile, PROFILE_DELAY)
		ns += is_culprit_of(&entry->holder, finding) ? entry->ns : 0;
	return wait->cause == CAUSE_OTHER && ns > profile_width_ns(profile, PROFILE_DELAY) / 3;
}

/* A CPU that stands still holds up whatever needs it on other CPUs, so any CPU's wait may join. */
static bool is_at_the_same_time(const struct wait *wait, const struct finding *finding)
{
	uint64_t from_ns = MAX(wait->max.start_ns, finding->start_ns);
	uint64_t to_ns = MIN(wait->max.start_ns + wait->max.ns, finding->start_ns + finding->ns);

	return is_about_a_wait(finding) && to_ns > from_ns + wait->max.ns / 2 &&
	       (wait->max.cpu == finding->cpu ||
		(finding->work->class == CLASS_IRQ && to_ns > from_ns + finding->ns / 2));
}

static bool shares_a_queue(const struct work *a, const struct work *b)
{
	return a->class == b->class && !strcmp(a->queue ?: "", b->queue ?: "");
}

/* For a wait that has no culprit of its own. */
static bool may_follow_from(const struct wait *wait, const struct finding *finding)
{
	if (wait->cause == CAUSE_PAUSE)
		return finding->kind == FINDING_STOLEN ||
		       (is_about_a_wait(finding) && finding->work->class == CLASS_IRQ &&
			!finding->stack);
	if (wait->is_timer)
		return finding->kind == FINDING_STORM && wait->max.cpu == finding->cpu &&
		       wait->score < 1;
	if (!finding->work || wait->cause == CAUSE_KERNEL)
		return false;
	if (finding->kind == FINDING_STUCK && shares_a_queue(wait->work, finding->work))
		return true;
	return finding_includes(finding, wait->work) ||
	       (!wait->max.holder && wait->max.cpu == finding->cpu && finding->fraction >= 0.5);
}

static struct finding *trouble_of(const struct findings *findings, const struct wait *wait)
{
	static bool (*const tests[])(const struct wait *, const struct finding *) = {
		is_behind, is_much_behind, is_at_the_same_time, may_follow_from
	};

	for (size_t i = 0; i < ARRAY_SIZE(tests); i++)
		for_each_finding(finding, findings)
			if (tests[i](wait, finding))
				return finding;
	return NULL;
}

static void add_delayed(struct finding *finding, const struct wait *wait)
{
	const struct work *key = group_key(wait->work);
	/* The thread that was to run a delayed item waited with it, which is no news. */
	bool is_its_thread = wait->work->class == CLASS_SCHED && finding->work &&
			     class_has(finding->work->class, HAS_OWN_THREADS) &&
			     is_at_the_same_time(wait, finding);

	if (!wait->is_timer)
		finding->score = MAX(finding->score, wait->score);
	if (!is_about_a_wait(finding) || !(same_group(key, finding->work) || is_its_thread))
		figure_add(&interval_row(&finding->delayed, key, ALL_CPUS)->delay,
			   &(struct figure){ .count = 1, .max = wait->max });
	work_release(key);
}

static void say_late_timer(const struct evidence *evidence, struct finding *finding,
			   const struct wait *wait)
{
	const struct blame *holder = wait->max.holder ? &wait->max.holder->blame : NULL;
	char *causes = describe_timer_causes(evidence->report, wait->max.cpu);

	finding_say(finding, "The timer interrupt came %s late%s, so nothing else could run there.",
		    TIME(wait->max.ns), ON_CPU(wait->max.cpu));
	if (holder && is_idle_task(&holder->source.task))
		finding_say(finding, "The CPU was idle.");
	else if (holder)
		finding_say(finding, "%s was running%s%s.", ACTOR(evidence, holder),
			    finding->stack ? ", in " : "", STACK(finding->stack));
	finding_say(finding, "%s", causes);
	free(causes);
}

static void say_holder(const struct evidence *evidence, struct finding *finding,
		       const struct wait *wait)
{
	const struct blame *holder = &wait->max.holder->blame;
	const char *in = finding->stack ? ", in " : "";

	if (is_idle_task(&holder->source.task))
		finding_say(
			finding,
			"That CPU was idle meanwhile: either a limit such as a cgroup's CPU quota held it back, or the CPU was slow to wake.");
	else if (wait->cause == CAUSE_QUEUE)
		finding_say(finding, "It was queued behind %s%s%s.",
			    is_work_named(wait->work, &holder->source) ? "its own earlier run"
								       : ACTOR(evidence, holder),
			    in, STACK(finding->stack));
	else
		finding_say(finding, "%s had the CPU%s%s.", ACTOR(evidence, holder),
			    finding->stack ? " inside the kernel, in " : "", STACK(finding->stack));
}

/* A row's waits by holder alone, with all processes of one name as one. To be freed. */
static struct profile *waits_by_name(const struct profile *profile)
{
	struct profile *summed = NULL;

	for_each_entry(entry, profile, PROFILE_DELAY) {
		struct profile_entry by_name = { .holder = entry->holder, .ns = entry->ns };

		if (!entry->holder.work.name &&
		    (!entry->holder.task.pid || is_tracer(&entry->holder.task)))
			continue;
		by_name.holder.task.pid = 0;
		profile_put(&summed, PROFILE_DELAY, &by_name);
	}
	if (summed)
		profile_fit(summed);
	return summed;
}

/* The pid of the holders of this name, or 0 if they have several. */
static int only_pid(const struct profile *profile, const struct source *holder)
{
	int pid = 0;

	for_each_entry(entry, profile, PROFILE_DELAY) {
		if (!same_holder(&entry->holder, holder))
			continue;
		if (pid && pid != entry->holder.task.pid)
			return 0;
		pid = entry->holder.task.pid;
	}
	return pid;
}

/* All of a task's waits together, and who had the CPU during them. */
static void say_all_waits(const struct evidence *evidence, struct finding *finding,
			  const struct row *group)
{
	double whole_ns = (double)profile_width_ns(group->profile, PROFILE_DELAY);
	struct profile *holders = waits_by_name(group->profile);
	char *list = NULL;
	int shown = 0;

	for_each_entry(entry, holders, PROFILE_DELAY) {
		struct blame holder = { .source = entry->holder };

		if (shown++ == HOLDERS_SHOWN || (double)entry->ns < HOLDER_FRACTION * whole_ns)
			break;
		holder.source.task.pid = only_pid(group->profile, &entry->holder);
		text_append(&list, "%s %s behind %s", list ? "," : ":",
			    SHARE((double)entry->ns / whole_ns), ACTOR(evidence, &holder));
	}
	finding_say(finding, "In all it waited for %s of %s%s.", TIME(group->delay.total_ns),
		    TIME(evidence->report->elapsed_ns), list ?: "");
	profile_free(holders);
	free(list);
}

static void say_wait(const struct evidence *evidence, struct finding *finding,
		     const struct wait *wait)
{
	finding_say(finding, "%s was ready to run%s, but %s %s%s.", WORK(wait->work),
		    ON_CPU(wait->max.cpu), wait->row ? "waited for" : "is still waiting after",
		    wait->at_least ? "at least " : "", TIME(wait->max.ns));
	if (wait->max.holder)
		say_holder(evidence, finding, wait);
	if (wait->row && evidence->of_tasks && wait->work->class == CLASS_SCHED)
		say_all_waits(evidence, finding, group_of(evidence, wait->work));
}

static char *command_for(const struct evidence *evidence, const struct wait *wait)
{
	uint64_t ms = MAX(wait->max.ns / NS_PER_MS / 2, 1);
	char *start, *command;

	if (!wait->row)
		return next_command(evidence, "profile -k all", NULL, wait->max.cpu);
	start = xasprintf("timehist --profile --slower delay:%sms",
			  format_fixed(NUMBER_BUFFER, ms, 0));
	command = next_command(evidence, start, wait->work, NO_CPU);
	free(start);
	return command;
}

static void add_wait(const struct evidence *evidence, struct findings *findings,
		     const struct wait *wait)
{
	bool is_stall = wait->row && (wait->is_timer || wait->cause == CAUSE_KERNEL ||
				      !class_has(wait->work->class, IS_KERNEL_WORK));
	struct finding *finding = findings_add(
		findings, is_stall ? FINDING_STALLED : FINDING_STARVED, wait->work, wait->score);
	uint64_t similar = wait->row ? count_similar_delays(wait->row) : 0;

	finding->cpu = wait->max.cpu;
	finding->ns = wait->max.ns;
	finding->start_ns = wait->max.start_ns;
	finding->holder = wait->max.holder ? work_hold(wait->max.holder) : NULL;
	if (finding->holder && (wait->cause == CAUSE_KERNEL || wait->cause == CAUSE_QUEUE) &&
	    *STACK(finding->holder->blame.source_stack))
		finding->stack = xstrdup(finding->holder->blame.source_stack);
	(wait->is_timer ? say_late_timer : say_wait)(evidence, finding, wait);
	if (similar > 1)
		finding_say(finding, "%s of its delays were at least half that long.",
			    format_fixed(NUMBER_BUFFER, similar, 0));
	finding->command = command_for(evidence, wait);
}

void find_waits(const struct evidence *evidence, struct findings *findings)
{
	struct waits waits = waits_gather(evidence);
	size_t most = findings->count + MAX_CANDIDATES;

	for (size_t i = 0; i < waits.count; i++) {
		struct finding *trouble = trouble_of(findings, &waits.all[i]);

		if (trouble)
			add_delayed(trouble, &waits.all[i]);
		else if (findings->count < most)
			add_wait(evidence, findings, &waits.all[i]);
	}
	waits_free(&waits);
}
