/* SPDX-License-Identifier: GPL-2.0 */
/* Cross-CPU calls. A pending entry's owner is the function, and its hash the target CPU. */
#pragma once

#include "bpf/pending.h"

SEC("?raw_tp/csd_queue_cpu")
int ipi__raise(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();

	if (cpu)
		raise_item(cpu, CLASS_IPI, ctx[3], ctx[2], ctx[0], raise_at(ctx, cpu, now_ns));
	return 0;
}

/* A CPU that calls itself queues nothing, though it may pass a call that was once queued. */
SEC("?raw_tp/csd_function_entry")
int ipi__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_IPI, .level = LEVEL_HARD, .func = ctx[0] };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot;

	if (!cpu || !push(cpu, &slot))
		return 0;
	if (ctx[1])
		entry.raise = take_raise(CLASS_IPI, ctx[1], now_ns, ITEM_IDLE);
	entry.is_part = slot;
	enter_as_of(cpu, slot, now_ns, &entry);
	return 0;
}

SEC("?raw_tp/csd_function_exit")
int ipi__leave(__u64 *ctx)
{
	leave(CLASS_IPI, LEVEL_HARD, true);
	return 0;
}

/* Wake-ups and irq_work share the queue, but do not each have an entry traced. */
SEC("?raw_tp")
int ipi__inspect(__u64 *ctx)
{
	struct __call_single_data *call = (void *)ctx[0];
	__u32 flags = BPF_CORE_READ(call, node.u_flags);

	inspection.name.func = ctx[1];
	inspection.cpu = (int)ctx[2];
	return (flags & (CSD_FLAG_LOCK | CSD_TYPE_IRQ_WORK)) == CSD_FLAG_LOCK &&
	       (__u64)BPF_CORE_READ(call, func) == ctx[1];
}
