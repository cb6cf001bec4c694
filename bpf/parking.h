/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work that is switched out in mid-atom is parked with its task, and goes on wherever that task
 * next runs. To its frames, the time away looks like one long interrupt.
 */
#pragma once

#include "bpf/frames.h"

#define PARKED_HINTS 4096
#define LONG_SLEEP_NS (2 * NS_PER_MS)

MAP(HASH, parked, __u32, struct parked, 1, 0); /* by thread id */

/*
 * How many parked threads have an id that ends in these bits. It is mostly 0, which saves a lookup.
 */
__u32 parked_hints[PARKED_HINTS] CACHE_ALIGNED;

INLINE __u32 *parked_hint(__u32 tid)
{
	return &parked_hints[bounded(tid, PARKED_HINTS)];
}

INLINE bool add_parked(__u32 tid, const struct parked *state)
{
	int err = (int)bpf_map_update_elem(&parked, &tid, state, BPF_NOEXIST);

	if (!err)
		__sync_fetch_and_add(parked_hint(tid), 1);
	return !err;
}

INLINE void remove_parked(__u32 tid)
{
	int err = (int)bpf_map_delete_elem(&parked, &tid);

	if (!err)
		__sync_fetch_and_add(parked_hint(tid), -1);
}

SLOW_PATH int park(__u32 tid, __u32 sleeps, __u64 now_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct context *context;

	if (!cpu)
		return 0;
	context = &cpu->context;
	context->paused_ns = now_ns;
	for (__u32 slot = 0; slot < PARKED_DEPTH && slot < context->depth; slot++)
		learn_task(cpu, &cpu->frames[slot]);
	if (sleeps && !(cpu->frames[0].flags & FRAME_SLEPT)) {
		cpu->frames[0].flags |= FRAME_SLEPT;
		cpu->frames[0].sleep_holder = 0;
	}
	if_unlikely(settings.sampler)
		cpu->frames[0].flags =
			(cpu->frames[0].flags & ~FRAME_PREEMPTED) | (sleeps ? 0 : FRAME_PREEMPTED);
	if (*parked_hint(tid))
		remove_parked(tid); /* a mark for adoption, which its real frames replace */
	if (tid && context->depth <= PARKED_DEPTH && add_parked(tid, (struct parked *)cpu))
		park_counters(tid);
	else
		COUNT_FAULT(cpu, unpaired);
	for (__u32 slot = 0; slot < MAX_DEPTH; slot++)
		ONCE(cpu->frames[slot].start_ns) = 0;
	pop(cpu, 0);
	return 0;
}

/* An atom whose CPU or task has changed gets a new row. The old one keeps its CPU time so far. */
SLOW_PATH int move_frame(__u32 slot, __u64 own_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame = cpu ? frame_at(cpu, slot) : NULL;

	if (!frame || !frame->start_ns)
		return 0;
	credit_time_so_far(frame, own_clock_beneath(cpu, slot + 1, own_ns));
	assign_row(slot);
	return 0;
}

/* timehist has no rows to show, and each of its lines has one task. */
INLINE bool bills_each_displaced_task(void)
{
	return settings.task_wants && !settings.streaming;
}

/*
 * A thread's work takes the CPU from some task each time that it is resumed, and that task's row
 * gets the CPU time. All else stays with the task that the work entered with.
 */
INLINE void bill_displaced_task(struct cpu_state *cpu)
{
	struct frame *frame = &cpu->frames[0];

	if (likely(!bills_each_displaced_task()) || frame->level != LEVEL_THREAD ||
	    !is_shown(frame->class) || frame->task_actor == cpu->paying_actor)
		return;
	cpu->first_task_actor = frame->task_actor;
	frame->task_actor = cpu->paying_actor;
	frame->flags |= FRAME_OTHER_TASK;
	move_frame(0, clocks_at(cpu, cpu->context.paused_ns).own_ns);
}

/* Undoes that, before the work is parked again or leaves. */
INLINE void bill_first_task(struct cpu_state *cpu, __u64 now_ns)
{
	struct frame *frame = &cpu->frames[0];

	if (likely(!bills_each_displaced_task()) || !(frame->flags & FRAME_OTHER_TASK))
		return;
	frame->task_actor = cpu->first_task_actor;
	frame->flags &= ~FRAME_OTHER_TASK;
	move_frame(0, steady_clocks(cpu, now_ns).own_ns);
}

enum {
	NOT_PARKED,
	MARKED_FOR_ADOPTION,
	RESUMED,
	RESUMED_AFTER_LONG_SLEEP,
};

SLOW_PATH int resume(__u32 tid, __u64 now_ns)
{
	struct parked *state = bpf_map_lookup_elem(&parked, &tid);
	struct cpu_state *cpu = this_cpu();
	__u64 own_ns, away_ns;
	bool moved;

	if (!state || !cpu)
		return NOT_PARKED;
	if (!state->context.depth) {
		remove_parked(tid);
		return MARKED_FOR_ADOPTION;
	}
	moved = state->context.cpu != cpu->context.cpu;
	state->context.cpu = cpu->context.cpu;
	state->context.nr_spans = cpu->context.nr_spans;
	/* The depth goes first, so that an NMI keeps clear of the frames. */
	ONCE(cpu->context.depth) = state->context.depth;
	barrier();
	*(struct parked *)cpu = *state;
	remove_parked(tid);
	now_ns = now_ns ?: bpf_ktime_get_ns();
	away_ns = now_ns - cpu->context.paused_ns;
	cpu->context.spent_ns[LEVEL_HARD] += away_ns;
	cpu->context.paused_ns = now_ns;
	if_unlikely(settings.sampler)
		cpu->sampler.away_ns = away_ns;
	resume_counters(tid);
	own_ns = clocks_at(cpu, now_ns).own_ns;
	for (__u32 slot = 0; moved && slot < PARKED_DEPTH; slot++)
		move_frame(slot, own_ns);
	return away_ns >= LONG_SLEEP_NS && (cpu->frames[0].flags & FRAME_SLEPT)
		       ? RESUMED_AFTER_LONG_SLEEP
		       : RESUMED;
}

/*
 * A thread's work is ending with no frame open. If it is parked, the kernel did not pass on the
 * switch back to it. The atom still counts, though not its CPU time since then.
 */
SLOW_PATH int resume_unseen(__u64 now_ns)
{
	__u32 tid = bpf_get_current_pid_tgid();
	struct cpu_state *cpu = this_cpu();
	__u64 own_ns;

	if (!cpu || !*parked_hint(tid))
		return 0;
	own_ns = clocks_at(cpu, now_ns).own_ns;
	if (resume(tid, now_ns) < RESUMED)
		return 0;
	COUNT_FAULT(cpu, switches);
	/* The work has brought its own clock, and the open time slice must go on by that one. */
	cpu->frames[SLICE].base_ns += cpu->frames[0].base_ns - own_ns;
	return 0;
}
