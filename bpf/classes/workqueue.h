/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Workqueue items. A pending entry's owner is the address of the queue's name and its hash is of
 * that name, since an item no longer points to its queue when it starts.
 */
#pragma once

#include "bpf/pending.h"
#include "bpf/task.h"

#define WORK_QUEUED (WORK_STRUCT_PENDING | WORK_STRUCT_PWQ)

HOT __u64 queue_name_at(__u64 queue)
{
	return queue + bpf_core_field_offset(struct workqueue_struct, name);
}

/* The name is padded with zeros, and has 24 or 32 characters. */
HOT __u32 hash_queue_name(const __u64 *words)
{
	__u64 second = words[1], hash = mix(mix(0, words[0]), second);

	if (likely(!(second >> 56)))
		return hash;
	hash = mix(hash, words[2]);
	return bpf_core_field_size(struct workqueue_struct, name) > 24 ? mix(hash, words[3]) : hash;
}

HOT __u32 read_queue_hash(__u64 name)
{
	__u64 words[4] = {};

	bpf_probe_read_kernel(words, sizeof(words), (void *)name);
	return hash_queue_name(words);
}

/* Flush barriers run with no queue event, and may lie where a cancelled item once did. */
HOT __u16 check_of(__u64 func)
{
	return func >> 3 | 1;
}

SEC("?tp_btf/workqueue_queue_work")
int workqueue__raise(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();
	struct pending item = { .raised_ns = bpf_ktime_get_ns() };
	struct pool_workqueue *pwq = (void *)ctx[1];
	struct work_struct *work = (void *)ctx[2];
	struct workqueue_struct *queue = pwq->wq;
	__u64 address, timer, *scratch;

	if (!cpu)
		return 0;
	scratch = &cpu->scratch[CLASS_WORKQUEUE];
	address = number_of(work, scratch);
	timer = address + bpf_core_field_offset(struct delayed_work, timer);
	item.id = pending_id(CLASS_WORKQUEUE, address);
	item.owner = queue_name_at(number_of(queue, scratch));
	item.hash = hash_queue_name(words_of(queue->name));
	item.check = check_of(number_of(work->func, scratch));
	put_pending(cpu, &item, source_of_item(ctx, cpu, timer, item.raised_ns));
	return 0;
}

/* Brings cpu->worker up to date with the queue of the item that this worker has begun. */
RARE int find_worker_queue(__u64 task)
{
	struct cpu_state *cpu = this_cpu();
	struct pool_workqueue *pwq;
	struct worker *worker;

	if (!cpu)
		return 0;
	worker = (struct worker *)cpu->worker.address;
	if (!worker) {
		worker = kthread_data((struct task_struct *)(task ?: bpf_get_current_task()));
		cpu->worker.address = (__u64)worker;
		cpu->worker.pwq = 0;
	}
	pwq = BPF_CORE_READ(worker, current_pwq);
	if ((__u64)pwq != cpu->worker.pwq) {
		cpu->worker.pwq = (__u64)pwq;
		cpu->worker.queue = queue_name_at((__u64)BPF_CORE_READ(pwq, wq));
		cpu->worker.queue_hash = read_queue_hash(cpu->worker.queue);
	}
	return 0;
}

HOT void name_queue_by_worker(struct cpu_state *cpu, __u64 task, struct entry *entry)
{
	find_worker_queue(task);
	entry->text = cpu->worker.queue;
	entry->hash = cpu->worker.queue_hash;
}

/* An item starts with nothing else under way, unless it is on a BH queue and so in a softirq. */
HOT bool push_item(struct cpu_state *cpu, __u64 *slot)
{
	if_seldom(cpu->context.depth) {
		struct frame *top;

		drop_stale(LEVEL_HARD, NR_CLASSES);
		top = top_frame(cpu);
		if (top && top->level != LEVEL_SOFT)
			drop_stale(LEVEL_THREAD, NR_CLASSES);
	}
	return push(cpu, slot);
}

HOT enum item_state state_of_item(struct work_struct *work)
{
	__u64 bits = work->data.counter & WORK_QUEUED;

	if_seldom(bits)
		return bits == WORK_QUEUED ? ITEM_QUEUED : ITEM_CLAIMED;
	return ITEM_IDLE;
}

SEC("?tp_btf/workqueue_execute_start")
int workqueue__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_WORKQUEUE, .level = LEVEL_THREAD };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot, *scratch;
	struct work_struct *work = (void *)ctx[0];
	struct pending item;

	if (!cpu || !push_item(cpu, &slot))
		return 0;
	scratch = &frame_at(cpu, slot)->func;
	item.id = pending_id(CLASS_WORKQUEUE, number_of(work, scratch));
	entry.func = number_of(work->func, scratch);

	if (is_delayed(CLASS_WORKQUEUE) &&
	    take_pending(&item, &entry.raise.source_party, now_ns, state_of_item(work)) &&
	    likely(item.check == check_of(entry.func))) {
		entry.raise.ns = item.raised_ns;
		entry.text = item.owner;
		entry.hash = item.hash;
	} else {
		entry.raise.source_party = 0;
		if (!slot)
			name_queue_by_worker(cpu, 0, &entry);
	}
	entry.is_part = slot;
	enter_as_of(cpu, slot, now_ns, &entry);
	return 0;
}

/* The item may have been freed by now. */
SEC("?raw_tp/workqueue_execute_end")
int workqueue__leave(__u64 *ctx)
{
	leave(CLASS_WORKQUEUE, LEVEL_THREAD, false);
	return 0;
}

/* Opens a frame for the item that a worker was already running when tracing began. */
RARE int adopt_item(__u64 task)
{
	struct entry entry = { .class = CLASS_WORKQUEUE,
			       .level = LEVEL_THREAD,
			       .flags = FRAME_UNTIMED };
	struct worker *worker = kthread_data((struct task_struct *)task);
	struct cpu_state *cpu = this_cpu();
	__u64 slot;

	entry.func = (__u64)BPF_CORE_READ(worker, current_func);
	if (!entry.func || !cpu || !push(cpu, &slot))
		return 0;
	name_queue_by_worker(cpu, task, &entry);
	enter(cpu, slot, &entry);
	return 0;
}

/* The low bits of a queued item's data are flags: eight, or nine in some debugging kernels. */
HOT struct pool_workqueue *pwq_of(struct work_struct *work)
{
	__u64 data = BPF_CORE_READ(work, data.counter);

	if ((data & WORK_QUEUED) != WORK_QUEUED)
		return NULL;
	return (struct pool_workqueue *)(data & ~0xffULL);
}

HOT void inspect_item(struct inspection *found, __u64 func, struct pool_workqueue *pwq)
{
	found->name.func = func;
	found->cpu = BPF_CORE_READ(pwq, pool, cpu);
	bpf_probe_read_kernel_str(found->name.text, TEXT_LEN,
				  (void *)queue_name_at((__u64)BPF_CORE_READ(pwq, wq)));
}

SEC("?raw_tp")
int workqueue__inspect(__u64 *ctx)
{
	struct work_struct *work = (void *)ctx[0];
	struct pool_workqueue *pwq = pwq_of(work);

	if (queue_name_at((__u64)BPF_CORE_READ(pwq, wq)) != ctx[1])
		pwq = (struct pool_workqueue *)((__u64)pwq & ~0x1ffULL);
	inspect_item(&inspection, (__u64)BPF_CORE_READ(work, func), pwq);
	return pwq && queue_name_at((__u64)BPF_CORE_READ(pwq, wq)) == ctx[1];
}
