/* SPDX-License-Identifier: GPL-2.0 */
/* Cross-CPU calls. A pending entry's owner is the function, and its hash the target CPU. */
#pragma once

#include "bpf/engine.h"

SEC("?raw_tp/csd_queue_cpu")
int BPF_PROG(ipi__raise, __u32 target_cpu, __u64 call_site, __u64 func, __u64 call)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();

	if (cpu)
		raise_item(cpu, CLASS_IPI, call, func, target_cpu, raise_at(ctx, cpu, now_ns));
	return 0;
}

/* A CPU that calls itself passes no call. Those have the number 1, and so rows of their own. */
SEC("?raw_tp/csd_function_entry")
int BPF_PROG(ipi__enter, __u64 func, __u64 call)
{
	struct entry entry = { .class = CLASS_IPI, .level = LEVEL_HARD, .func = func };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot;

	if (!cpu || !push(cpu, &slot))
		return 0;
	if (call)
		entry.raise = consume_raise(CLASS_IPI, call, now_ns, ITEM_IDLE);
	entry.number = !call;
	entry.is_part = slot;
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

SEC("?raw_tp/csd_function_exit")
int ipi__leave(void *ctx)
{
	leave(this_cpu(), CLASS_IPI, LEVEL_HARD, true);
	return 0;
}

/* Wake-ups and irq_work share the queue, but do not each have an entry traced. */
SEC("?raw_tp")
int BPF_PROG(ipi__inspect, struct __call_single_data *call, __u64 func, int target_cpu)
{
	__u32 flags = BPF_CORE_READ(call, node.u_flags);

	inspection.name.func = func;
	inspection.cpu = target_cpu;
	return (flags & (CSD_FLAG_LOCK | CSD_TYPE_IRQ_WORK)) == CSD_FLAG_LOCK &&
	       (__u64)BPF_CORE_READ(call, func) == func;
}
