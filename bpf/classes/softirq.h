/* SPDX-License-Identifier: GPL-2.0 */
/* Softirqs. Raises coalesce, so a delay runs from the first that has not been served. */
#pragma once

#include "bpf/pending.h"

/*
 * The kernel takes the whole pending mask and then runs each vector in turn, so a raise that seems
 * to coalesce may in fact be for the next pass. It is kept as "again", and believed only when an
 * entry comes that no other raise explains.
 */
SEC("?raw_tp/softirq_raise")
int softirq__raise(__u64 *ctx)
{
	__u64 now_ns = bpf_ktime_get_ns();
	struct cpu_state *cpu = this_cpu();
	struct vector *vector;
	struct frame *outer;

	if (!cpu)
		return 0;
	vector = &cpu->vectors[bounded(ctx[0], NR_VECTORS)];
	if (likely(vector->first.ns == vector->served_ns)) {
		vector->first = raise_at(ctx, cpu, now_ns);
		return 0;
	}
	/* If an earlier vector is running, the mask has been taken: the first raise since counts.
	 */
	outer = cpu->frames[0].class == CLASS_SOFTIRQ ? &cpu->frames[0] : &cpu->frames[1];
	if (outer->class != CLASS_SOFTIRQ || outer->start_ns <= vector->first.ns ||
	    outer->start_ns > vector->again.ns)
		vector->again = raise_at(ctx, cpu, now_ns);
	return 0;
}

HOT struct raise serve(struct vector *vector)
{
	struct raise raise = { ONCE(vector->first.ns), ONCE(vector->first.source_party) };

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

SEC("?raw_tp/softirq_entry")
int softirq__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_SOFTIRQ, .level = LEVEL_SOFT };
	__u64 now_ns = bpf_ktime_get_ns(), slot;
	struct cpu_state *cpu = this_cpu();

	if (!cpu || !push_at(cpu, LEVEL_SOFT, &slot))
		return 0;
	entry.number = bounded(ctx[0], NR_VECTORS);
	if (is_delayed(CLASS_SOFTIRQ))
		entry.raise = serve(&cpu->vectors[entry.number]);
	enter(cpu, slot, now_ns, &entry);
	return 0;
}

SEC("?raw_tp/softirq_exit")
int softirq__leave(__u64 *ctx)
{
	leave(CLASS_SOFTIRQ, LEVEL_SOFT, false);
	return 0;
}
