// SPDX-License-Identifier: GPL-2.0
#include "collect/explain.h"

#include <stdlib.h>
#include <string.h>

#include "collect/journey.h"
#include "collect/shares.h"
#include "util/base.h"

/* The excerpt goes a tenth of the atom's time beyond each end of it, within these limits. */
#define MIN_MARGIN_NS (100 * NS_PER_US)
#define MAX_MARGIN_NS NS_PER_MS

/* See struct past. */
#define COST_OF_STACK 50
#define COST_OF_KEPT_SLICE 4

struct explaining {
	struct past *past;
	const struct explained_atom *atom;
	struct shares cpu, sleep, delay, interruptions;
};

/* A stretch of one CPU's time, in the atom's wait or in its run. */
struct stretch {
	int cpu;
	uint64_t start_ns;
	uint64_t end_ns;
	bool is_run;
};

void explain_set_window(struct past *past, const struct slow_atom *times, uint64_t since_ns,
			uint64_t now_ns)
{
	uint64_t tenth_ns = (slow_atom_end_ns(times) - slow_atom_first_ns(times)) / 10;
	uint64_t margin_ns = MIN(MAX(tenth_ns, MIN_MARGIN_NS), MAX_MARGIN_NS);

	past->from_ns = MAX(slow_atom_first_ns(times), since_ns + margin_ns) - margin_ns;
	past->to_ns =
		MAX(MIN(slow_atom_end_ns(times) + margin_ns, now_ns), slow_atom_end_ns(times));
}

static bool is_own(const struct explained_atom *atom, const struct slice *slice)
{
	if (atom->is_task)
		return slice->is_task && slice->cpu == atom->cpu &&
		       slice->end_ns > atom->times->start_ns &&
		       slice->start_ns < slow_atom_end_ns(atom->times);
	return !slice->is_task && slice->is_part == atom->is_part &&
	       slice->entered_ns == atom->times->start_ns;
}

/* Whose time it is while a slice is the innermost. A part's goes to its whole work. */
static const struct slice *owner_of(const struct explained_atom *atom, const struct cpu_past *cpu,
				    const struct slice *slice)
{
	while (slice->is_part && !is_own(atom, slice) && past_parent(cpu, slice) &&
	       !past_parent(cpu, slice)->is_task)
		slice = past_parent(cpu, slice);
	return slice;
}

static bool is_known(const struct source *who)
{
	return who->work.name || task_is_known(&who->task);
}

/* Where an owner's time in a stretch is summed, and under which holder; or NULL if nowhere. */
static struct shares *shares_for(struct explaining *explaining, const struct stretch *stretch,
				 const struct slice *owner, struct source *holder)
{
	bool own = stretch->is_run && is_own(explaining->atom, owner);

	*holder = own ? (struct source){ 0 } : owner->who;
	if (own)
		return &explaining->cpu;
	if (!is_known(holder))
		return NULL;
	return stretch->is_run ? &explaining->interruptions : &explaining->delay;
}

static char *name_stack(struct past *past, const struct recorded_stack *stack,
			const struct slice *slice)
{
	past->cost += COST_OF_STACK;
	return past->names.stack(past->names.context, stack, &slice->who);
}

/* A sample belongs to whatever its own interrupt came in. */
static void add_sample(struct explaining *explaining, const struct stretch *stretch,
		       const struct recorded_stack *stack)
{
	const struct cpu_past *cpu = past_of_cpu(explaining->past, stretch->cpu);
	const struct slice *slice = past_slice_before(cpu, stack->ns);
	struct shares *shares;
	struct source holder;
	char *text;

	while (slice && slice->who.work.name && !strcmp(slice->who.work.name, IN_TRACER))
		slice = past_parent(cpu, slice);
	if (!slice)
		return;
	slice = owner_of(explaining->atom, cpu, slice);
	shares = shares_for(explaining, stretch, slice, &holder);
	if (!shares)
		return;
	text = name_stack(explaining->past, stack, slice);
	shares_sample(shares, &holder,
		      text
			      ?: shares == &explaining->cpu ? NOT_SAMPLED "\n"
							    : NULL,
		      MAX(MIN(stack->length_ns, stack->ns - stretch->start_ns), 1));
	free(text);
}

static void add_stretch(struct explaining *explaining, const struct stretch *stretch)
{
	const struct cpu_past *cpu;

	if (stretch->start_ns >= stretch->end_ns)
		return;
	cpu = past_of_cpu(explaining->past, stretch->cpu);
	for (size_t i = past_segment_after(cpu, stretch->start_ns);
	     i < cpu->nr_segments && cpu->segments[i].start_ns < stretch->end_ns; i++) {
		const struct segment *segment = &cpu->segments[i];
		const struct slice *owner =
			owner_of(explaining->atom, cpu, &cpu->slices[segment->slice]);
		struct source holder;
		struct shares *shares = shares_for(explaining, stretch, owner, &holder);

		if (shares)
			shares_add(shares, &holder,
				   MIN(segment->end_ns, stretch->end_ns) -
					   MAX(segment->start_ns, stretch->start_ns),
				   owner->is_task ? owner->start_ns : owner->entered_ns);
	}
	for (size_t i = 0; i < cpu->nr_stacks; i++)
		if (!stack_is_of_sleep(cpu->stacks[i].kind) &&
		    cpu->stacks[i].ns > stretch->start_ns && cpu->stacks[i].ns <= stretch->end_ns)
			add_sample(explaining, stretch, &cpu->stacks[i]);
}

/* The atom itself was off its CPU. One absence may have several legs, and the last counts it. */
static void add_sleep(struct explaining *explaining, const struct leg *leg, uint64_t ns)
{
	char *text = leg->stack ? name_stack(explaining->past, leg->stack, leg->resumed) : NULL;
	struct profile_entry entry = { .stack = text ?: NOT_SAMPLED "\n", .ns = ns };

	entry.count = leg->end_ns == leg->resumed->start_ns;
	shares_put(&explaining->sleep, &entry);
	free(text);
}

/* An item ahead of it was asleep. */
static void add_sleeper(struct explaining *explaining, const struct leg *leg, uint64_t ns)
{
	char *text = leg->stack ? name_stack(explaining->past, leg->stack, leg->resumed) : NULL;
	char *marked = xasprintf(ASLEEP "\n%s", text ?: "");
	struct profile_entry entry = { .holder = leg->resumed->who, .stack = marked, .ns = ns };

	if (is_known(&entry.holder)) {
		shares_add(&explaining->delay, &entry.holder, 0, leg->resumed->entered_ns);
		shares_put(&explaining->delay, &entry);
	}
	free(marked);
	free(text);
}

static void add_leg(struct explaining *explaining, const struct leg *leg)
{
	uint64_t entry_ns = explaining->atom->times->start_ns;
	struct stretch wait = { leg->cpu, leg->start_ns, MIN(leg->end_ns, entry_ns), false };
	struct stretch run = { leg->cpu, MAX(leg->start_ns, entry_ns), leg->end_ns, true };

	if (leg->state != LEG_ASLEEP)
		add_stretch(explaining, &wait);
	else if (wait.start_ns < wait.end_ns)
		add_sleeper(explaining, leg, wait.end_ns - wait.start_ns);
	if (leg->state == LEG_RUNNING)
		add_stretch(explaining, &run);
	else if (run.start_ns < run.end_ns && leg->resumed)
		add_sleep(explaining, leg, run.end_ns - run.start_ns);
}

static void add_journey(struct explaining *explaining, int raise_cpu)
{
	const struct explained_atom *atom = explaining->atom;
	const struct slow_atom *times = atom->times;
	struct journey_end end = {
		.tid = times->tid,
		.is_task = atom->is_task,
		.cpu = atom->cpu,
		.end_ns = slow_atom_end_ns(times),
		.from_ns = atom->waits_for_thread ? slow_atom_first_ns(times) : times->start_ns,
		.raise_cpu = raise_cpu,
	};
	struct journey journey = journey_follow(explaining->past, &end);
	/* Only on PREEMPT_RT can a softirq be switched out, and even there it keeps its CPU. */
	struct stretch wait = { atom->cpu, slow_atom_first_ns(times), end.from_ns, false };

	add_stretch(explaining, &wait);
	while (journey.nr_legs)
		add_leg(explaining, &journey.legs[--journey.nr_legs]);
	free(journey.legs);
}

static int compare_worth(const void *left, const void *right)
{
	const struct slice *a = *(struct slice *const *)left, *b = *(struct slice *const *)right;

	return COMPARE(b->is_own, a->is_own)
		       ?: COMPARE(b->end_ns - b->start_ns, a->end_ns - a->start_ns);
}

/* It has every CPU that has been read. */
static struct excerpt *make_excerpt(struct past *past, const struct explained_atom *atom,
				    int raise_cpu)
{
	struct excerpt *excerpt = xcalloc(1, sizeof(*excerpt));
	struct slice **slices = NULL;
	size_t count = 0;

	*excerpt = (struct excerpt){ .start_ns = past->from_ns,
				     .end_ns = past->to_ns,
				     .entry_ns = atom->times->start_ns,
				     .raise_cpu = raise_cpu < 0 ? atom->cpu : raise_cpu };
	past_of_cpu(past, excerpt->raise_cpu);
	for (int cpu = 0; cpu < past->nr_cpus; cpu++) {
		for (size_t i = 0; past->cpus[cpu] && i < past->cpus[cpu]->nr_slices; i++) {
			struct slice *slice = &past->cpus[cpu]->slices[i];

			slice->is_own = is_own(atom, slice);
			*APPEND(slices, count) = slice;
		}
	}
	if (count > MAX_SLICES)
		qsort(slices, count, sizeof(struct slice *), compare_worth);
	for (size_t i = 0; i < MIN(count, MAX_SLICES); i++)
		excerpt_add(excerpt, slices[i]);
	excerpt->nr_omitted = count - excerpt->nr_slices;
	slices_nest(excerpt->slices, excerpt->nr_slices);
	past->cost += COST_OF_KEPT_SLICE * excerpt->nr_slices;
	free(slices);
	return excerpt;
}

struct explanation explain_atom(struct past *past, const struct explained_atom *atom)
{
	const struct slow_atom *times = atom->times;
	int raise_cpu = times->raised_ns ? journey_raise_cpu(past, times->raised_ns) : -1;
	struct explaining explaining = { .past = past, .atom = atom };
	struct explanation explanation = { 0 };
	uint64_t away_ns = times->run_ns - times->cpu_ns;

	add_journey(&explaining, raise_cpu);
	shares_finish(&explaining.delay, &explanation.profile, PROFILE_DELAY,
		      times->start_ns - slow_atom_first_ns(times));
	shares_finish(&explaining.cpu, &explanation.profile, PROFILE_CPU, times->cpu_ns);
	/*
	 * Of time away that was not recorded, nothing says whether it was sleep or interruptions.
	 */
	shares_finish(&explaining.sleep, &explanation.profile, PROFILE_SLEEP,
		      away_ns - MIN(away_ns, explaining.interruptions.total_ns));
	shares_finish(&explaining.interruptions, &explanation.interruptions, PROFILE_DELAY, 0);
	explanation.excerpt = make_excerpt(past, atom, raise_cpu);
	return explanation;
}
