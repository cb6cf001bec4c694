/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of the stack, which a perf event takes on each CPU, or else the timer interrupt. */
#pragma once

#include "bpf/profile.h"
#include "bpf/ticks.h"

#define NO_SLOT NR_FRAMES

/* The innermost atom among the first frames, or else the time slice. */
INLINE __u32 sampled_slot(struct cpu_state *cpu, __u32 depth, bool in_interrupts)
{
	for (int i = 0; i < MAX_DEPTH && depth; i++) {
		struct frame *frame = frame_at(cpu, --depth);

		/* While a hook fills in or records a frame, the time is that of the one beneath. */
		if (frame->start_ns && (in_interrupts || frame->level != LEVEL_HARD))
			return depth;
	}
	return cpu->frames[SLICE].start_ns ? SLICE : NO_SLOT;
}

/* Finds the atom that a sample belongs to, if it or the work that it is part of is shown. */
SLOW_PATH __u32 find_sampled_slot(__u32 depth, __u32 in_interrupts)
{
	struct cpu_state *cpu = this_cpu();
	__u32 slot = makes_profiles() && cpu ? sampled_slot(cpu, depth, in_interrupts) : NO_SLOT;

	if (!cpu || slot == NO_SLOT)
		return NO_SLOT;
	/* A poll has no frame until it ends, so its softirq is sampled even if it is not shown. */
	return frame_at(cpu, slot)->is_part || is_profiled(frame_at(cpu, slot)) ||
			       (frame_at(cpu, slot)->class == CLASS_SOFTIRQ && is_shown(CLASS_NAPI))
		       ? slot
		       : NO_SLOT;
}

/*
 * A timer cannot interrupt code that has interrupts off. It comes late, just where they are turned
 * on again, so it stands for that time too: unless interrupt handlers had it, or another atom.
 */
INLINE __u64 share_of_lateness(struct cpu_state *cpu, __u32 slot, __u64 late_ns, __u64 now_ns)
{
	__u64 handlers_ns = cpu->context.spent_ns[LEVEL_HARD] - cpu->sampler.interrupts_ns;

	if (handlers_ns <= now_ns - cpu->sampler.fired_ns)
		late_ns = elapsed(handlers_ns, late_ns);
	return earlier(late_ns, elapsed(frame_at(cpu, slot)->start_ns, now_ns));
}

INLINE void take_sample(void *ctx, struct cpu_state *cpu, enum stack_kind kind, __u32 slot,
			__u64 weight, __u64 now_ns)
{
	struct stack_key *key = slot == NO_SLOT ? NULL : begin_draft(DRAFT_OF_SAMPLER, kind);

	cpu->sampler.fired_ns = now_ns;
	cpu->sampler.interrupts_ns = cpu->context.spent_ns[LEVEL_HARD];
	if (!key)
		return;
	/* In user space it succeeds, and gives no frame. */
	if (bpf_get_stack(ctx, key->frames, sizeof(key->frames), 0) < 0) {
		COUNT_FAULT(cpu, stacks);
		return;
	}
	cpu->sampler.sampled_ns = cpu->sampler.touched_ns = now_ns;
	add_to_atom(DRAFT_OF_SAMPLER, slot, weight, 1);
}

/* The flight recorder finds a sample's owner later, by the time at which it was interrupted. */
INLINE void sample_for_recorder(void *ctx, struct cpu_state *cpu, __u64 now_ns)
{
	__u32 beneath = sampled_slot(cpu, cpu->context.depth, false);
	__u64 interrupted_ns = frame_at(cpu, beneath < MAX_DEPTH ? beneath + 1 : 0)->start_ns;

	cpu->sampler.fired_ns = now_ns;
	if (settings.sampler != SAMPLER_TIMER || !interrupted_ns)
		interrupted_ns = now_ns;
	if (beneath < MAX_DEPTH || cpu->recorder.tid || settings.sampler != SAMPLER_TIMER)
		record_sample(ctx, cpu, STACK_SAMPLED, settings.sample_period_ns, interrupted_ns);
}

/* How far the counter went for this sample. The barriers keep each offset a constant. */
INLINE __u64 period_of(void *ctx)
{
	__u64 period = 0;

	if (is_arm64())
		period = ONCE(((struct perf_sample_on_arm64 *)ctx)->period);
	barrier_var(period);
	if (!is_arm64())
		period = ONCE(((struct perf_sample_on_x86 *)ctx)->period);
	return period;
}

SEC("?perf_event")
int sampler__sample(void *ctx)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), weight;
	struct frame *top;
	__u32 slot;

	if (!cpu)
		return 0;
	cpu->sampler.has_fired = true;
	if (settings.sampler == SAMPLER_TIMER) {
		top = top_frame(cpu);
		if (top && top->class == CLASS_HRTIMER && top->level == LEVEL_HARD)
			hide_frame(top);
		slot = find_sampled_slot(cpu->context.depth, false);
		weight = settings.sample_period_ns +
			 share_of_lateness(
				 cpu, slot,
				 elapsed(cpu->sampler.fired_ns + settings.sample_period_ns, now_ns),
				 now_ns);
	} else {
		/*
		 * On arm64 the counter's interrupt has a handler, and so a frame. An NMI has none.
		 */
		slot = find_sampled_slot(cpu->context.depth - (is_arm64() && cpu->context.depth),
					 true);
		weight = period_of(ctx);
	}
	if (is_recording())
		sample_for_recorder(ctx, cpu, now_ns);
	else
		take_sample(ctx, cpu, STACK_SAMPLED, slot, weight, now_ns);
	return 0;
}

/* A timer interrupt that runs other timers besides the sampler's would have come anyway. */
SEC("?raw_tp/hrtimer_expire_entry")
int timers__watch(void *ctx)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu)
		cpu->sampler.nr_timers++;
	return 0;
}

/* Call at the entry of the timer interrupt, whose frame has this slot. Its due time may be 0. */
INLINE void sample_at_tick(void *ctx, struct cpu_state *cpu, __u32 own_slot, __u64 due_ns,
			   __u64 now_ns)
{
	__u64 late_ns = due_ns ? elapsed(due_ns, now_ns) : 0, period_ns;
	__u32 slot;

	if (likely(!makes_profiles()) || !cpu->sampler.at_tick ||
	    now_ns - cpu->sampler.fired_ns < MIN_TICK_NS)
		return;
	/* After a time without ticks, the gap says nothing of their period. */
	period_ns = elapsed(cpu->sampler.fired_ns + late_ns, now_ns);
	if (period_ns > MAX_TICK_NS || period_ns < MIN_TICK_NS)
		period_ns = USUAL_TICK_NS;
	slot = find_sampled_slot(own_slot, false);
	take_sample(ctx, cpu, STACK_SAMPLED_AT_TICK, slot,
		    period_ns + share_of_lateness(cpu, slot, late_ns, now_ns), now_ns);
}
