/* SPDX-License-Identifier: GPL-2.0 */
/* Programs that the collector runs itself, to learn what no tracepoint tells. */
#pragma once

#include "bpf/switch.h"

#define MAX_FOUND_WAITING 256 /* for each pool */

const struct parked adoption_mark = {};
struct sleeper sleeper;
bool first_look;

/* Unlike /proc/kallsyms, the kernel's own formatting names an address under kptr_restrict. */
static const char symbol_format[] = "%pB";
__u64 symbol_address;
char symbol[SYMBOL_LEN];

SEC("?raw_tp")
int query__symbol(void *ctx)
{
	bpf_snprintf(symbol, sizeof(symbol), symbol_format, &symbol_address,
		     sizeof(symbol_address));
	return 0;
}

/* The same for kernels that can format only in an iterator. This one has one element to visit. */
SEC("?iter/bpf_map_elem")
int query__symbol_by_iterator(struct bpf_iter__bpf_map_elem *ctx)
{
	if (ctx->value)
		bpf_seq_printf(ctx->meta->seq, symbol_format, sizeof(symbol_format),
			       &symbol_address, sizeof(symbol_address));
	return 0;
}

/* Enters an item that was queued before tracing began, so that it shows if it is starving. */
RARE int note_waiting(__u64 address)
{
	struct pool_workqueue *pwq = pwq_of((struct work_struct *)address);
	struct pending item = { .id = pending_id(CLASS_WORKQUEUE, address) }; /* no check matches */
	struct cpu_state *cpu = this_cpu();

	if (!cpu || !pwq || newest_way(item.id, ANY_TIME))
		return 0;
	item.owner = queue_name_at((__u64)BPF_CORE_READ(pwq, wq));
	item.raised_ns = FOUND_WAITING_NS;
	put_pending(cpu, &item, 0);
	return 0;
}

/* The list is walked without its lock. Whatever that gets wrong, inspection will not confirm. */
HOT void note_worklist(struct worker_pool *pool)
{
	__u64 head = (__u64)pool + bpf_core_field_offset(pool->worklist);
	struct list_head *node = (struct list_head *)head;

	for (int i = 0; i < MAX_FOUND_WAITING; i++) {
		node = BPF_CORE_READ(node, next);
		if (!node || (__u64)node == head)
			break;
		note_waiting((__u64)node - bpf_core_field_offset(struct work_struct, entry));
	}
}

/* Describes each thread that has parked work. The first look marks busy workers for adoption. */
SEC("?iter/task")
int query__sleepers(struct bpf_iter__task *ctx)
{
	struct task_struct *task = ctx->task;
	struct worker *worker = NULL;
	__u64 func = 0;
	__u32 tid;

	if (!task)
		return 0;
	tid = task->pid;
	if (role_of(task->flags, 0) == ROLE_WORKER && is_traced(CLASS_WORKQUEUE)) {
		worker = kthread_data(task);
		func = (__u64)BPF_CORE_READ(worker, current_func);
	}
	if (first_look) {
		if (func)
			add_parked(tid, &adoption_mark);
		if (worker && is_delayed(CLASS_WORKQUEUE))
			note_worklist(BPF_CORE_READ(worker, pool));
		return 0;
	}
	if (!*parked_hint(tid) || !bpf_map_lookup_elem(&parked, &tid))
		return 0;

	sleeper.item.name.func = 0;
	if (func)
		inspect_item(&sleeper.item, func, BPF_CORE_READ(worker, current_pwq));
	load_task_id(&sleeper.item.thread, tid, task);
	sleeper.item.cpu = task->wake_cpu;
	bpf_get_task_stack(task, sleeper.stack, sizeof(sleeper.stack), 0);
	bpf_seq_write(ctx->meta->seq, &sleeper, sizeof(sleeper));
	return 0;
}

/* Run on another CPU only for the interrupt that takes it there. */
SEC("?raw_tp")
int query__nudge(void *ctx)
{
	return 0;
}
