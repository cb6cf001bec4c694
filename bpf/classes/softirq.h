/* SPDX-License-Identifier: GPL-2.0 */
/* Softirqs. Raises coalesce, so a delay runs from the first that has not been served. */
#pragma once

#include "bpf/engine.h"

INLINE struct vector *vector_at(struct cpu_state *cpu, __u64 number)
{
	struct vector *vector = &cpu->vectors[bounded(number, NR_VECTORS)];

	barrier_var(vector);
	return vector;
}

/*
 * The kernel takes the whole pending mask and then runs each vector in turn, so a raise that seems
 * to coalesce may in fact be for the next pass. It is kept as "again", and believed only when an
 * entry comes that no other raise explains.
 */
INLINE struct raise *slot_for_raise(struct cpu_state *cpu, struct vector *vector)
{
	if_unlikely(vector->first.ns != vector->served_ns) {
		struct frame *outer = frame_at(cpu, cpu->frames[0].class != CLASS_SOFTIRQ);

		/* If an earlier vector has taken the mask, the first raise since counts. */
		if (outer->class == CLASS_SOFTIRQ && outer->start_ns > vector->first.ns &&
		    outer->start_ns <= vector->again.ns)
			return NULL;
		return &vector->again;
	}
	return &vector->first;
}

SEC("?raw_tp/softirq_raise")
int BPF_PROG(softirq__raise, __u32 number)
{
	struct cpu_state *cpu = this_cpu();
	struct raise *raise = cpu ? slot_for_raise(cpu, vector_at(cpu, number)) : NULL;

	if (!raise)
		return 0;
	raise->ns = bpf_ktime_get_ns();
	if_unlikely(settings.source_wants)
		raise->source_actor = source_now(ctx, cpu, raise->ns);
	return 0;
}

/* The raise that this entry of a vector serves, or none if it was not seen. */
INLINE struct raise serve(struct vector *vector)
{
	struct raise raise = { ONCE(vector->first.ns), ONCE(vector->first.source_actor) };

	if (likely(raise.ns != vector->served_ns)) {
		barrier();
		ONCE(vector->served_ns) = raise.ns;
		return raise;
	}
	raise = vector->again;
	if (raise.ns <= vector->served_ns || raise.ns == vector->served_again_ns)
		return (struct raise){};
	vector->served_again_ns = raise.ns;
	return raise;
}

/* Without the hook on context switches, ksoftirqd must be recognised here. */
SLOW_PATH int note_current_role(__u32 tid)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && !settings.sees_switches) {
		cpu->last_switch.tid = tid;
		cpu->context.role = read_role(current_task());
	}
	return 0;
}

INLINE void enter_softirq(struct cpu_state *cpu, __u64 slot, __u64 number, __u64 now_ns)
{
	struct entry entry = { .class = CLASS_SOFTIRQ, .level = LEVEL_SOFT, .number = number };

	if (is_delayed(CLASS_SOFTIRQ))
		entry.raise = serve(vector_at(cpu, number));
	enter(cpu, slot, &entry, now_ns);
}

/*
 * Reading the clock first is the cheaper order: what follows then overlaps the kernel's own work.
 */
SEC("?raw_tp/softirq_entry")
int BPF_PROG(softirq__enter, __u64 number)
{
	__u64 now_ns = bpf_ktime_get_ns(), slot;
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	if_unlikely(!settings.sees_switches) {
		__u32 tid = bpf_get_current_pid_tgid();

		if_unlikely(tid != cpu->last_switch.tid)
			note_current_role(tid);
	}
	if (push_first(cpu))
		enter_softirq(cpu, 0, number, now_ns);
	else if (push_at(cpu, LEVEL_SOFT, &slot))
		enter_softirq(cpu, slot, number, now_ns);
	return 0;
}

SEC("?raw_tp/softirq_exit")
int softirq__leave(void *ctx)
{
	struct cpu_state *cpu = this_cpu();

	if_unlikely(cpu && cpu->context.role == ROLE_SOFTIRQ_THREAD)
		return leave_slowly(CLASS_SOFTIRQ, bpf_ktime_get_ns(), EXTRA_CPU_TIME);
	leave(cpu, CLASS_SOFTIRQ, LEVEL_SOFT, false);
	return 0;
}
