/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Workqueue items. A pending entry's owner is the address of the queue's name and its hash is of
 * that name, since an item no longer points to its queue when it starts.
 */
#pragma once

#include "bpf/threads.h"

#define WORK_QUEUED (WORK_STRUCT_PENDING | WORK_STRUCT_PWQ)

INLINE __u64 queue_name_at(__u64 queue)
{
	return FIELD_AT(queue, struct workqueue_struct, name);
}

/* The name is padded with zeros, and has 24 or 32 characters. */
INLINE __u32 hash_queue_name(const __u64 *words)
{
	__u64 second = words[1], hash = mix(mix(0, words[0]), second);

	if (likely(!(second >> 56)))
		return hash;
	hash = mix(hash, words[2]);
	return bpf_core_field_size(struct workqueue_struct, name) > 24 ? mix(hash, words[3]) : hash;
}

INLINE __u32 read_queue_hash(__u64 name)
{
	__u64 words[4] = {};

	bpf_probe_read_kernel(words, sizeof(words), (void *)name);
	return hash_queue_name(words);
}

/* Flush barriers run with no queue event, and may lie where a cancelled item once did. */
INLINE __u16 check_of(__u64 func)
{
	return func >> 3 | 1;
}

SEC("?tp_btf/workqueue_queue_work")
int BPF_PROG(workqueue__raise, int wanted_cpu, struct pool_workqueue *pwq, struct work_struct *work)
{
	struct cpu_state *cpu = this_cpu();
	struct pending item = { .raised_ns = bpf_ktime_get_ns() };
	struct workqueue_struct *queue = pwq->wq;
	__u64 address, timer, *scratch;

	if (!cpu)
		return 0;
	scratch = &cpu->scratch[CLASS_WORKQUEUE];
	address = address_of(work, scratch);
	timer = FIELD_AT(address, struct delayed_work, timer);
	item.id = pending_id(CLASS_WORKQUEUE, address);
	item.owner = queue_name_at(address_of(queue, scratch));
	item.hash = hash_queue_name(words_of(queue->name));
	item.check = check_of(address_of(work->func, scratch));
	put_pending(cpu, &item, source_of_item(ctx, cpu, timer, item.raised_ns));
	return 0;
}

/* Brings cpu->worker up to date with the queue of the item that the current worker has begun. */
SLOW_PATH int find_worker_queue(void)
{
	struct cpu_state *cpu = this_cpu();
	struct pool_workqueue *pwq;
	struct worker *worker;

	if (!cpu)
		return 0;
	worker = (struct worker *)cpu->worker.address;
	if (!worker) {
		worker = kthread_data(current_task());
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

/* An item starts with nothing else under way, unless it is on a BH queue and so in a softirq. */
INLINE bool push_item(struct cpu_state *cpu, __u64 *slot)
{
	if_unlikely(cpu->context.depth) {
		struct frame *top;

		drop_stale(LEVEL_HARD, NR_CLASSES);
		top = top_frame(cpu);
		if (top && top->level != LEVEL_SOFT)
			drop_stale(LEVEL_THREAD, NR_CLASSES);
	}
	return push(cpu, slot);
}

INLINE enum item_state state_of_item(struct work_struct *work)
{
	__u64 bits = work->data.counter & WORK_QUEUED;

	if_unlikely(bits)
		return bits == WORK_QUEUED ? ITEM_QUEUED : ITEM_CLAIMED;
	return ITEM_IDLE;
}

SEC("?tp_btf/workqueue_execute_start")
int BPF_PROG(workqueue__enter, struct work_struct *work)
{
	struct entry entry = { .class = CLASS_WORKQUEUE, .level = LEVEL_THREAD };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot, *scratch;
	struct pending item;

	if (!cpu || !push_item(cpu, &slot))
		return 0;
	scratch = &frame_at(cpu, slot)->func;
	item.id = pending_id(CLASS_WORKQUEUE, address_of(work, scratch));
	entry.func = address_of(work->func, scratch);

	if (is_delayed(CLASS_WORKQUEUE) &&
	    remove_pending(&item, &entry.raise.source_actor, now_ns, state_of_item(work)) &&
	    likely(item.check == check_of(entry.func))) {
		entry.raise.ns = item.raised_ns;
		entry.text = item.owner;
		entry.hash = item.hash;
	} else {
		entry.raise.source_actor = 0;
		if (!slot) {
			find_worker_queue();
			entry.text = cpu->worker.queue;
			entry.hash = cpu->worker.queue_hash;
		}
	}
	entry.is_part = slot;
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

/* The item may have been freed by now. */
SEC("?raw_tp/workqueue_execute_end")
int workqueue__leave(void *ctx)
{
	leave(this_cpu(), CLASS_WORKQUEUE, LEVEL_THREAD, false);
	return 0;
}

INLINE struct worker *worker_of(struct task_struct *task)
{
	return role_of(BPF_CORE_READ(task, flags), 0) == ROLE_WORKER ? kthread_data(task) : NULL;
}

INLINE bool workqueue_is_running(struct task_struct *task, struct entry *entry)
{
	struct worker *worker = worker_of(task);

	entry->func = worker ? (__u64)BPF_CORE_READ(worker, current_func) : 0;
	if (!entry->func)
		return false;
	entry->class = CLASS_WORKQUEUE;
	entry->text = queue_name_at((__u64)BPF_CORE_READ(worker, current_pwq, wq));
	entry->hash = read_queue_hash(entry->text);
	return true;
}

/* The low bits of a queued item's data are flags: eight, or nine in some debugging kernels. */
INLINE struct pool_workqueue *pwq_of(struct work_struct *work)
{
	__u64 data = BPF_CORE_READ(work, data.counter);

	if ((data & WORK_QUEUED) != WORK_QUEUED)
		return NULL;
	return (struct pool_workqueue *)(data & ~0xffULL);
}

/*
 * An item waits on its pool's list, or on that of a worker. If its queue's max_active holds it
 * back, it waits on the list of one of the queue's pwqs, behind another item that waits or runs.
 */
enum {
	LIST_OF_ITEMS,
	LIST_OF_PWQS,
};

INLINE struct visit items_at(__u64 head)
{
	return list_at(CLASS_WORKQUEUE, LIST_OF_ITEMS, head);
}

INLINE struct visit pwqs_beside(struct pool_workqueue *pwq)
{
	return list_at(CLASS_WORKQUEUE, LIST_OF_PWQS,
		       FIELD_AT(BPF_CORE_READ(pwq, wq), struct workqueue_struct, pwqs));
}

INLINE __u64 held_back_items(__u64 pwq)
{
	if (bpf_core_field_exists(struct pool_workqueue, inactive_works))
		return FIELD_AT(pwq, struct pool_workqueue, inactive_works);
	return FIELD_AT(pwq, struct pool_workqueue___delayed, delayed_works);
}

INLINE void workqueue_list_visits(struct task_struct *task, struct visit *visits)
{
	struct worker *worker = worker_of(task);
	struct pool_workqueue *current_pwq;
	struct worker_pool *pool;

	if (!worker)
		return;
	pool = BPF_CORE_READ(worker, pool);
	current_pwq = BPF_CORE_READ(worker, current_pwq);
	if (pool) /* a rescuer that is idle has none */
		visits[0] = items_at(FIELD_AT(pool, struct worker_pool, worklist));
	if (current_pwq) {
		visits[1] = items_at(FIELD_AT(worker, struct worker, scheduled));
		visits[2] = pwqs_beside(current_pwq);
	}
}

INLINE void workqueue_visit(const struct visit *visit, struct visit *other)
{
	__u64 work = visit->address - bpf_core_field_offset(struct work_struct, entry);
	struct pool_workqueue *pwq;

	if (visit->list == LIST_OF_PWQS) {
		*other = items_at(held_back_items(
			visit->address - bpf_core_field_offset(struct pool_workqueue, pwqs_node)));
		return;
	}
	pwq = pwq_of((struct work_struct *)work);
	if (!pwq)
		return;
	/* The entry's check is 0, which matches no function, so the item will have no delay. */
	add_found_waiting(CLASS_WORKQUEUE, work, queue_name_at((__u64)BPF_CORE_READ(pwq, wq)));
	*other = pwqs_beside(pwq);
}

SEC("?raw_tp")
int BPF_PROG(workqueue__inspect, struct work_struct *work, __u64 queue_name)
{
	struct pool_workqueue *pwq = pwq_of(work);

	if (queue_name_at((__u64)BPF_CORE_READ(pwq, wq)) != queue_name)
		pwq = (struct pool_workqueue *)((__u64)pwq & ~0x1ffULL);
	inspection.name.func = (__u64)BPF_CORE_READ(work, func);
	inspection.cpu = BPF_CORE_READ(pwq, pool, cpu);
	bpf_probe_read_kernel_str(inspection.name.text, TEXT_LEN, (void *)queue_name);
	return pwq && queue_name_at((__u64)BPF_CORE_READ(pwq, wq)) == queue_name;
}
