/* SPDX-License-Identifier: GPL-2.0 */
/* kthread_work items. A pending entry's owner is the kthread_worker. */
#pragma once

#include "bpf/pending.h"

HOT bool is_on_a_list(struct kthread_work *work)
{
	return (__u64)BPF_CORE_READ(work, node.next) !=
	       (__u64)work + bpf_core_field_offset(struct kthread_work, node);
}

SEC("?raw_tp/sched_kthread_work_queue_work")
int kthread__raise(__u64 *ctx)
{
	__u64 timer = ctx[1] + bpf_core_field_offset(struct kthread_delayed_work, timer);
	struct cpu_state *cpu = this_cpu();
	struct raise raise;

	if (!cpu)
		return 0;
	raise.ns = bpf_ktime_get_ns();
	raise.source_party = source_of_item(ctx, cpu, timer, raise.ns);
	raise_item(cpu, CLASS_KTHREAD, ctx[1], ctx[0], 0, raise);
	return 0;
}

SEC("?tp_btf/sched_kthread_work_execute_start")
int kthread__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_KTHREAD, .level = LEVEL_THREAD };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot, address, next, *scratch;
	struct kthread_work *work = (void *)ctx[0];

	if (!cpu || !push_at(cpu, LEVEL_THREAD, &slot))
		return 0;
	scratch = &frame_at(cpu, slot)->func;
	address = number_of(work, scratch);
	next = number_of(work->node.next, scratch);
	entry.func = number_of(work->func, scratch);
	entry.raise = take_raise(CLASS_KTHREAD, address, now_ns,
				 next == address + bpf_core_field_offset(struct kthread_work, node)
					 ? ITEM_IDLE
					 : ITEM_QUEUED);
	enter_as_of(cpu, slot, now_ns, &entry);
	return 0;
}

SEC("?raw_tp/sched_kthread_work_execute_end")
int kthread__leave(__u64 *ctx)
{
	leave(CLASS_KTHREAD, LEVEL_THREAD, false);
	return 0;
}

SEC("?raw_tp")
int kthread__inspect(__u64 *ctx)
{
	struct kthread_work *work = (void *)ctx[0];

	inspection.name.func = (__u64)BPF_CORE_READ(work, func);
	return (__u64)BPF_CORE_READ(work, worker) == ctx[1] && is_on_a_list(work);
}
