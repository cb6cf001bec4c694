/* SPDX-License-Identifier: GPL-2.0 */
/* kthread_work items. A pending entry's owner is the kthread_worker. */
#pragma once

#include "bpf/threads.h"

INLINE bool is_on_a_list(struct kthread_work *work)
{
	return (__u64)BPF_CORE_READ(work, node.next) != FIELD_AT(work, struct kthread_work, node);
}

SEC("?raw_tp/sched_kthread_work_queue_work")
int BPF_PROG(kthread__raise, __u64 worker, __u64 work)
{
	__u64 timer = FIELD_AT(work, struct kthread_delayed_work, timer);
	struct cpu_state *cpu = this_cpu();
	struct raise raise;

	if (!cpu)
		return 0;
	raise.ns = bpf_ktime_get_ns();
	raise.source_actor = source_of_item(ctx, cpu, timer, raise.ns);
	raise_item(cpu, CLASS_KTHREAD, work, worker, 0, raise);
	return 0;
}

SEC("?tp_btf/sched_kthread_work_execute_start")
int BPF_PROG(kthread__enter, struct kthread_work *work)
{
	struct entry entry = { .class = CLASS_KTHREAD, .level = LEVEL_THREAD };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot, address, next, *scratch;

	if (!cpu || !push_at(cpu, LEVEL_THREAD, &slot))
		return 0;
	scratch = &frame_at(cpu, slot)->func;
	address = address_of(work, scratch);
	next = address_of(work->node.next, scratch);
	entry.func = address_of(work->func, scratch);
	entry.raise = consume_raise(
		CLASS_KTHREAD, address, now_ns,
		next == FIELD_AT(address, struct kthread_work, node) ? ITEM_IDLE : ITEM_QUEUED);
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

SEC("?raw_tp/sched_kthread_work_execute_end")
int kthread__leave(void *ctx)
{
	leave(this_cpu(), CLASS_KTHREAD, LEVEL_THREAD, false);
	return 0;
}

/* The worker that a task serves, if any. A kernel thread's data can be anything else, too. */
INLINE struct kthread_worker *kthread_worker_of(struct task_struct *task)
{
	struct kthread_worker *worker;

	if (!(BPF_CORE_READ(task, flags) & PF_KTHREAD))
		return NULL;
	worker = kthread_data(task);
	return BPF_CORE_READ(worker, task) == task ? worker : NULL;
}

INLINE bool kthread_is_running(struct task_struct *task, struct entry *entry)
{
	struct kthread_worker *worker = kthread_worker_of(task);
	struct kthread_work *work = worker ? BPF_CORE_READ(worker, current_work) : NULL;

	if (!work || BPF_CORE_READ(work, worker) != worker)
		return false;
	entry->class = CLASS_KTHREAD;
	entry->func = (__u64)BPF_CORE_READ(work, func);
	return true;
}

INLINE void kthread_list_visits(struct task_struct *task, struct visit *visits)
{
	struct kthread_worker *worker = kthread_worker_of(task);
	struct kthread_work *first;

	if (!worker)
		return;
	first = (struct kthread_work *)BPF_CORE_READ(worker, work_list.next);
	if (BPF_CORE_READ(first, worker) == worker)
		visits[0] = list_at(CLASS_KTHREAD, 0,
				    FIELD_AT(worker, struct kthread_worker, work_list));
}

INLINE void kthread_visit(const struct visit *visit, struct visit *other)
{
	add_found_waiting(CLASS_KTHREAD, visit->address,
			  visit->head - bpf_core_field_offset(struct kthread_worker, work_list));
}

SEC("?raw_tp")
int BPF_PROG(kthread__inspect, struct kthread_work *work, struct kthread_worker *worker)
{
	inspection.name.func = (__u64)BPF_CORE_READ(work, func);
	return BPF_CORE_READ(work, worker) == worker && is_on_a_list(work);
}
