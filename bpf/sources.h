/* SPDX-License-Identifier: GPL-2.0 */
/* The source of an atom: who raised it, or who armed the timer that did. */
#pragma once

#include "bpf/actors.h"

/* Who armed each timer that will raise a work, by the timer's address. */
MAP(LRU_HASH, timer_sources, __u64, __u64, 1, 0);

/* Puts the current kernel stack in this depth's draft, and gives its hash. */
INLINE __u64 draft_stack(void *ctx, struct cpu_state *cpu)
{
	struct actor *actor = element(&actor_drafts, cpu->context.depth);

	if (!actor)
		return 0;
	bpf_get_stack(ctx, actor->stack, sizeof(actor->stack), 0);
	return hash_stack(actor->stack);
}

/* Who is raising a work now: the innermost work under way, or else the current task. */
INLINE __u64 source_now(void *ctx, struct cpu_state *cpu, __u64 now_ns)
{
	__u32 wants = settings.source_wants;
	__u64 stack_hash = 0;
	struct frame *frame;

	if (likely(!wants))
		return 0;
	if (wants & WANT_STACK)
		stack_hash = draft_stack(ctx, cpu);
	frame = top_frame(cpu);
	if (frame && frame->row)
		return recall_actor(cpu, wants, THE_TOP_FRAME, stack_hash, frame->key, now_ns);
	return current_actor(cpu, wants, stack_hash, now_ns);
}

INLINE struct raise raise_at(void *ctx, struct cpu_state *cpu, __u64 now_ns)
{
	return (struct raise){ now_ns, source_now(ctx, cpu, now_ns) };
}

INLINE void note_timer_source(void *ctx, struct cpu_state *cpu, __u64 timer)
{
	__u64 source = source_now(ctx, cpu, bpf_ktime_get_ns());

	bpf_map_update_elem(&timer_sources, &timer, &source, BPF_ANY);
}

INLINE __u64 timer_source(__u64 timer)
{
	__u64 *source = settings.source_wants ? bpf_map_lookup_elem(&timer_sources, &timer) : NULL;

	return source ? *source : 0;
}

/* The source of an item that may be a delayed one, with a timer at this address. */
INLINE __u64 source_of_item(void *ctx, struct cpu_state *cpu, __u64 timer, __u64 now_ns)
{
	if (likely(!settings.source_wants))
		return 0;
	return cpu->expiring_timer == timer ? timer_source(timer) : source_now(ctx, cpu, now_ns);
}

/* Delayed items of both kinds have IRQ-safe timers, and hardly anything else has. */
SEC("?tp_btf/timer_start")
int BPF_PROG(delayed__watch_timer_start, struct timer_list *timer)
{
	struct cpu_state *cpu =
		is_shown(CLASS_TIMER) || (timer->flags & TIMER_IRQSAFE) ? this_cpu() : NULL;

	if (cpu)
		note_timer_source(ctx, cpu, address_of(timer, &cpu->timer_scratch));
	return 0;
}

SEC("?raw_tp/timer_expire_entry")
int BPF_PROG(delayed__watch_timer_entry, __u64 timer)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu)
		cpu->expiring_timer = timer;
	return 0;
}

SEC("?raw_tp/timer_expire_exit")
int delayed__watch_timer_exit(void *ctx)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu)
		cpu->expiring_timer = 0;
	return 0;
}
