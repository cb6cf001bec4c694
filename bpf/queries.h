/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Programs that the collector runs itself, for what no tracepoint tells and no system call may do.
 */
#pragma once

#include "bpf/switch.h"

/* --- The clock --- */

__u64 kernel_now_ns;
__u64 scheduler_now_ns;

/* This clock ignores time namespaces. Run on another CPU, the program also interrupts that CPU. */
SEC("?raw_tp")
int query__clock(void *ctx)
{
	struct cpu_state *cpu = this_cpu();

	scheduler_now_ns = cpu ? read_scheduler_clock(cpu) : 0;
	kernel_now_ns = bpf_ktime_get_ns();
	return 0;
}

/* --- Symbols --- */

/* Unlike /proc/kallsyms, the kernel's own formatting names an address under kptr_restrict. */
static const char symbol_format[] = "%pB";
__u64 symbol_address;
char symbol[SYMBOL_LEN];

SEC("?raw_tp")
int query__symbol(void *ctx)
{
	struct cpu_state *cpu = this_cpu();

	/* The helper has three buffers on each CPU, and warns if an NMI wants a fourth. */
	if (cpu && begin_locking(cpu)) {
		bpf_snprintf(symbol, sizeof(symbol), symbol_format, &symbol_address,
			     sizeof(symbol_address));
		end_locking(cpu);
	}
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

/* --- Recycling rows. A system call that did this could deadlock with an NMI: see locks.h. --- */

/* Takes a row out of row_ids, unless a newer row has its id by now. */
SEC("?raw_tp")
int BPF_PROG(query__retire_row, __u64 row, __u64 key_of_row)
{
	__u64 key = key_of_row;
	__u32 *current = bpf_map_lookup_elem(&row_ids, &key);
	struct cpu_state *cpu = this_cpu();

	if (current && *current == row && cpu && begin_locking(cpu)) {
		bpf_map_delete_elem(&row_ids, &key);
		end_locking(cpu);
	}
	return 0;
}

/* Gives back a row that the collector has zeroed. */
SEC("?raw_tp")
int BPF_PROG(query__free_row, __u64 row, __u64 class, __u64 grain)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && begin_locking(cpu)) {
		bpf_map_push_elem(&free_rows, &(__u32){ row }, BPF_ANY);
		__sync_fetch_and_add(row_count(class, grain), -1);
		end_locking(cpu);
	}
	return 0;
}

/* --- Threads that are off their CPUs --- */

const struct parked adoption_mark = {};
struct sleeper sleeper;
struct visit thread_visits[THREAD_VISITS];
bool first_look;

#define CAN_HAVE_WAITERS(constant, traits) \
	(((traits) & (HAS_OWN_THREADS | IS_TASK)) && is_delayed(CLASS_##constant))

INLINE void write_visits(struct seq_file *seq)
{
#pragma unroll
	for (int i = 0; i < THREAD_VISITS; i++) {
		if (thread_visits[i].address)
			bpf_seq_write(seq, &thread_visits[i], sizeof(struct visit));
		thread_visits[i].address = 0;
	}
}

#define LIST_VISITS(constant, name, traits, description) \
	if (CAN_HAVE_WAITERS(constant, traits)) {        \
		name##_list_visits(task, thread_visits); \
		write_visits(ctx->meta->seq);            \
	}

INLINE void describe_sleeper(struct task_struct *task)
{
	struct entry entry;

	sleeper.in_work = find_running_work(task, &entry);
	sleeper.item.name.class = entry.class;
	sleeper.item.name.func = entry.func;
	sleeper.item.name.number = entry.number;
	bpf_probe_read_kernel_str(sleeper.item.name.text, TEXT_LEN, (void *)entry.text);
	read_thread(&sleeper.item.thread, task);
	sleeper.item.cpu = read_cpu(task);
}

/*
 * At the first look, marks the threads that are in an atom for adoption, and writes where to look
 * for atoms that wait. Afterwards, writes a struct sleeper for each thread that has parked work.
 */
SEC("?iter/task")
int query__sleepers(struct bpf_iter__task *ctx)
{
	struct task_struct *task;
	struct entry entry;
	__u32 tid;

	if (!ctx->task)
		return 0;
	task = (struct task_struct *)address_of(ctx->task, &sleeper.stack[0]);
	tid = BPF_CORE_READ(task, pid);
	if (first_look) {
		if (find_running_work(task, &entry))
			add_parked(tid, &adoption_mark);
		WORK_CLASSES(LIST_VISITS)
	} else if (*parked_hint(tid) && bpf_map_lookup_elem(&parked, &tid)) {
		struct task_struct *typed = ctx->task;

		describe_sleeper(task);
		if (typed)
			bpf_get_task_stack(typed, sleeper.stack, sizeof(sleeper.stack), 0);
		bpf_seq_write(ctx->meta->seq, &sleeper, sizeof(sleeper));
	}
	return 0;
}

/* --- Atoms that were waiting before tracing began --- */

struct visit visit;
struct visit_result visit_result;

#define VISIT(constant, name, traits, description)                                 \
	if (CAN_HAVE_WAITERS(constant, traits) && visit.class == CLASS_##constant) \
		name##_visit(&visit, &visit_result.other);

/* Lists are read without their locks. A wrong find does no harm, since inspection will deny it. */
SEC("?raw_tp")
int query__visit(void *ctx)
{
	struct list_head *node = (struct list_head *)visit.address, *next;

	visit_result = (struct visit_result){};
	if (visit.address != visit.head) {
		WORK_CLASSES(VISIT)
	}
	if (!visit.head)
		return 0;
	next = BPF_CORE_READ(node, next);
	if ((__u64)next == visit.head)
		return 0;
	visit_result.list_changed = next == node || BPF_CORE_READ(next, prev) != node;
	if (!visit_result.list_changed) {
		visit_result.next = visit;
		visit_result.next.address = (__u64)next;
	}
	return 0;
}
