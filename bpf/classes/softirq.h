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
	struct cpu_state *cpu = this_cpu();
	struct vector *vector;
	struct frame *outer;

	if (!cpu)
		return 0;
	vector = &cpu->vectors[bounded(ctx[0], NR_VECTORS)];
	if (likely(vector->first.ns == vector->served_ns)) {
		vector->first = raise_now(ctx, cpu);
		return 0;
	}
	/* If an earlier vector is running, the mask has been taken: the first raise since counts.
	 */
	outer = cpu->frames[0].class == CLASS_SOFTIRQ ? &cpu->frames[0] : &cpu->frames[1];
	if (outer->class != CLASS_SOFTIRQ || outer->start_ns <= vector->first.ns ||
	    outer->start_ns > vector->again.ns)
		vector->again = raise_now(ctx, cpu);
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
	struct entry entry = { .class = CLASS_SOFTIRQ, .level = LEVEL_SOFT, .number = ctx[0] };
	struct cpu_state *cpu = this_cpu();
	__u32 slot;

	if (!cpu || !push_at(cpu, LEVEL_SOFT, &slot))
		return 0;
	if (is_delayed(CLASS_SOFTIRQ))
		entry.raise = serve(&cpu->vectors[bounded(entry.number, NR_VECTORS)]);
	enter(cpu, slot, read_clocks(cpu), &entry);
	return 0;
}

SEC("?raw_tp/softirq_exit")
int softirq__leave(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();
	struct outcome outcome = leave(cpu, CLASS_SOFTIRQ);

	if (outcome.sums && cpu->role == ROLE_SOFTIRQ_THREAD)
		outcome.sums->extras[SOFTIRQ_THREADED_NS] += outcome.cpu_ns;
	return 0;
}
