/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the engine calls for profiles: at a sample, after a sleep, and at the end of a delay.
 *
 * If only slow atoms are wanted, each stack is kept under its atom's id. The collector holds those
 * until the atom ends, and drops them unless it is then told that the atom was slow.
 */
#pragma once

#include "bpf/holders.h"
#include "bpf/stack_table.h"

/*
 * A row's delay is sampled each time that its total passes a multiple of a power of two. The power
 * rises with the samples taken since the collector last looked, so a backlog cannot make it dear.
 */
#define MIN_DELAY_SHIFT 15
#define MAX_DELAY_SHIFT 40
#define SAMPLES_FOR_EACH_SHIFT 4
#define MAX_INSTANTS 4 /* in one wait */

/* An atom that sleeps this long may well turn out to be slow. */
#define NOTABLE_SLEEP_NS (10 * NS_PER_MS)

INLINE bool is_profiled(const struct frame *frame)
{
	return frame->row && is_shown(frame->class) && !is_refused(frame);
}

/* Adds a draft to the atom in this slot and, if that is a part, to those that it is a part of. */
SLOW_PATH int add_to_atom(__u32 draft, __u32 slot, __u64 ns, __u32 step)
{
	__u64 frames_hash = hash_draft(draft);
	struct cpu_state *cpu = this_cpu();

#pragma nounroll
	for (int i = 0; makes_profiles() && cpu && i < MAX_DEPTH; i++, slot--) {
		struct frame *frame = frame_at(cpu, slot);

		if (is_profiled(frame))
			add_stack(draft, slot, frames_hash, ns, step);
		if (!frame->is_part)
			break;
	}
	return 0;
}

INLINE struct stack_key *begin_draft(__u32 draft, enum stack_kind kind)
{
	struct stack_key *key = element(&stack_drafts, draft);

	if (key) {
		key->kind = kind;
		key->modules_freed = modules_freed;
		key->holder = 0;
		key->frames[0] = 0;
	}
	return key;
}

/* Call when the frames of a task that is getting its CPU have been put back. */
INLINE void profile_sleep(struct cpu_state *cpu, struct task_struct *task)
{
	bool preempted = cpu->frames[0].flags & FRAME_PREEMPTED;
	struct stack_key *key;
	bool is_doubtful;

	if (likely(!makes_profiles()) || !cpu->sampler.is_on)
		return;
	key = begin_draft(DRAFT_OF_SWITCH, preempted ? STACK_PREEMPTED : STACK_SLEPT);
	if (!key)
		return;
	bpf_get_task_stack(task, key->frames, sizeof(key->frames), 0);
	/* Fast atoms may sleep at any rate, and each takes a slot. They get half of the table. */
	is_doubtful = settings.profiles_only_slow && cpu->sampler.away_ns < NOTABLE_SLEEP_NS &&
		      cpu->context.paused_ns - cpu->frames[0].start_ns < settings.slow_run_ns;
	add_to_atom(DRAFT_OF_SWITCH, cpu->context.depth - 1, cpu->sampler.away_ns,
		    is_doubtful ? 2 : 1);
}

INLINE __u64 multiples_passed(const struct sums *sums, __u64 delay_ns, __u64 shift)
{
	return ((sums->delay.total_ns & ((1ULL << shift) - 1)) + delay_ns) >> shift;
}

/* Looks up who made this slot's atom wait, at a few instants, if it is the turn of its delay. */
SLOW_PATH int sample_delay(__u32 slot)
{
	__u64 shift, passed, instants, delay_ns, at_ns;
	struct cpu_state *cpu = this_cpu();
	struct row_profile *row;
	struct stack_key *key;
	struct frame *frame;
	struct sums *sums;

	if (!makes_profiles() || !cpu || !cpu->sampler.is_on)
		return 0;
	frame = frame_at(cpu, slot);
	row = element(&row_profiles, frame->row);
	sums = sums_of(frame);
	if (!row || !sums)
		return 0;
	shift = earlier(MIN_DELAY_SHIFT + row->delay_samples / SAMPLES_FOR_EACH_SHIFT,
			MAX_DELAY_SHIFT);
	delay_ns = elapsed(frame->raised_ns, frame->start_ns);
	passed = multiples_passed(sums, delay_ns, shift);
	key = passed && is_profiled(frame) ? begin_draft(slot, STACK_HELD) : NULL;
	if (!key)
		return 0;

	instants = earlier(passed, MAX_INSTANTS);
	row->delay_samples += instants;
	cpu->sampler.touched_ns = frame->start_ns;
	at_ns = frame->raised_ns + mix(0, frame->start_ns) % (delay_ns / instants ?: 1);
#pragma nounroll
	for (__u32 i = 0; i < MAX_INSTANTS && i < instants; i++, at_ns += delay_ns / instants) {
		key->holder = holder_between(slot, at_ns, at_ns + 1);
		add_stack(slot, slot, 0, (passed << shift) / instants, 1);
	}
	return 0;
}

/* Call when an atom has entered, while the history still covers its wait. */
INLINE void profile_delay(struct frame *frame, __u32 slot, __u64 raised_ns, __u64 now_ns)
{
	struct sums *sums;

	if (likely(!makes_profiles()) || !raised_ns)
		return;
	/* Most delays do not even pass a multiple of the smallest power, which spares the call. */
	sums = sums_of(frame);
	if_unlikely(sums && multiples_passed(sums, now_ns - raised_ns, MIN_DELAY_SHIFT))
		sample_delay(slot);
}

/* Call when a slow atom has ended, if only those are wanted. */
SLOW_PATH int profile_slow_atom(__u32 slot, __u64 start_ns, __u64 cpu_ns, __u64 delay_ns)
{
	struct stack_key *key = begin_draft(slot, STACK_SLOW_ATOM);
	struct cpu_state *cpu = this_cpu();
	struct row_profile *row;
	bool was_parked;

	if (!settings.profiles_only_slow || !key || !cpu)
		return 0;
	row = element(&row_profiles, frame_at(cpu, slot)->row);
	if (!row)
		return 0;
	__sync_fetch_and_add(&row->slow_cpu_ns, cpu_ns);
	__sync_fetch_and_add(&row->slow_delay_ns, delay_ns);
	was_parked = slot != SLICE && (cpu->frames[0].flags & (FRAME_SLEPT | FRAME_PREEMPTED));
	/* With a low threshold most slow atoms have no stack, and need no slot. */
	if (was_parked || cpu->sampler.touched_ns >= start_ns) {
		key->atom = atom_id(start_ns, frame_at(cpu, slot)->class);
		add_stack(slot, slot, 0, 0, 1);
	}
	return 0;
}

/*
 * An atom that is seen only afterwards had no frame when it was sampled. It gets the last stack
 * that was sampled during it, with the weight of all of them.
 */
SLOW_PATH int profile_past_atom(__u32 slot, __u64 cpu_ns)
{
	struct stack_key *sample = element(&stack_drafts, DRAFT_OF_SAMPLER);
	struct cpu_state *cpu = this_cpu();

	if (!makes_profiles() || !sample || !cpu || !is_profiled(frame_at(cpu, slot)))
		return 0;
	/* The next sample may come at any moment. */
	bpf_map_update_elem(&stack_drafts, &(__u32){ slot }, sample, BPF_ANY);
	return add_stack(slot, slot, hash_draft(slot), later(cpu_ns, settings.sample_period_ns), 1);
}

INLINE void hide_frame(struct frame *frame)
{
	frame->row = 0;
	frame->flags |= FRAME_UNCOUNTED;
}

/*
 * Call before an interrupt's frame is closed. If it came only for the sampler, it is no work of the
 * machine's. Its time is still taken off whatever it interrupted, but goes to row 0.
 */
INLINE void hide_if_sampler(struct cpu_state *cpu, enum work_class class)
{
	bool is_nmi = settings.sampler == SAMPLER_COUNTER && !is_arm64();

	if (likely(!settings.sampler) || settings.sampler == SAMPLER_TICK ||
	    is_nmi != (class == CLASS_NMI) || !cpu->sampler.has_fired)
		return;
	cpu->sampler.has_fired = false;
	if (cpu->sampler.nr_timers <= 1 && cpu->context.depth)
		hide_frame(frame_at(cpu, cpu->context.depth - 1));
}
