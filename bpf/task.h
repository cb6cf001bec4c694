/* SPDX-License-Identifier: GPL-2.0 */
/* Reading tasks, whose layout differs between kernels. */
#pragma once

#include "bpf/base.h"

/* The first characters of a name, as they load on a little-endian machine. */
#define PREFIX_IRQ_THREAD 0x2f717269U	       /* "irq/" */
#define PREFIX_KSOFTIRQD 0x71726974666f736bULL /* "ksoftirq" */
#define PREFIX_KTIMERS 0x2f7372656d69746bULL   /* "ktimers/" */
#define PREFIX_IDLE 0x2f72657070617773ULL      /* "swapper/" */

INLINE enum role role_of(__u32 flags, __u64 name_prefix)
{
	if (!(flags & PF_KTHREAD))
		return ROLE_TASK;
	if (flags & PF_WQ_WORKER)
		return ROLE_WORKER;
	if ((__u32)name_prefix == PREFIX_IRQ_THREAD)
		return ROLE_IRQ_THREAD;
	if (name_prefix == PREFIX_KSOFTIRQD || name_prefix == PREFIX_KTIMERS)
		return ROLE_SOFTIRQ_THREAD;
	return ROLE_TASK;
}

/* Softirqs can be preempted there, in any task. */
INLINE bool is_preempt_rt(void)
{
	return bpf_core_field_exists(struct task_struct, softirq_disable_cnt);
}

/* These take a task that may be loaded from directly. */
INLINE __u32 state_of(struct task_struct *task)
{
	if (bpf_core_field_exists(task->__state))
		return task->__state;
	return ((struct task_struct___state *)task)->state;
}

INLINE void load_task_id(struct task_id *id, __u32 pid, struct task_struct *task)
{
	const __u64 *words = words_of(task->comm);

	id->pid = pid;
	id->words[0] = words[0];
	id->words[1] = words[1];
}

/* And these take any address. */
INLINE void read_thread(struct task_id *id, struct task_struct *task)
{
	id->pid = BPF_CORE_READ(task, pid);
	bpf_core_read(id->comm, sizeof(id->comm), &task->comm);
}

INLINE void read_process(struct task_id *id, struct task_struct *task)
{
	struct task_struct *leader = BPF_CORE_READ(task, group_leader);

	id->pid = BPF_CORE_READ(task, tgid);
	bpf_core_read(id->comm, sizeof(id->comm), &leader->comm);
}

INLINE enum role read_role(struct task_struct *task)
{
	struct task_id thread = {};

	read_thread(&thread, task);
	return role_of(BPF_CORE_READ(task, flags), thread.words[0]);
}

INLINE __u32 read_state(struct task_struct *task)
{
	if (bpf_core_field_exists(task->__state))
		return BPF_CORE_READ(task, __state);
	return BPF_CORE_READ((struct task_struct___state *)task, state);
}

/* The CPU that a task is on or is waiting for. Kernels for one CPU lack the field. */
INLINE int read_cpu(struct task_struct *task)
{
	return bpf_core_field_exists(task->wake_cpu) ? BPF_CORE_READ(task, wake_cpu) : 0;
}

INLINE bool is_waiting_for_cpu(struct task_struct *task)
{
	bool on_cpu = bpf_core_field_exists(task->on_cpu)
			      ? BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu)
			      : task == current_task();

	/* The scheduler may leave a task that sleeps on its run queue for a while. */
	return !on_cpu && BPF_CORE_READ_BITFIELD_PROBED(task, on_rq) == 1 &&
	       read_state(task) == TASK_RUNNING;
}

/* What a kernel thread was started with: a worker's struct worker, or a handler's irqaction. */
INLINE void *kthread_data(struct task_struct *task)
{
	struct kthread *kthread = bpf_core_field_exists(task->worker_private)
					  ? BPF_CORE_READ(task, worker_private)
					  : (void *)BPF_CORE_READ(task, set_child_tid);

	return BPF_CORE_READ(kthread, data);
}

#define HASHED_WORDS 4
#define EACH_BYTE(value) (0x0101010101010101ULL * (value))

/* Hashes a string by its first characters, since its address may be used again for another. */
INLINE __u64 hash_text(const __u64 *words)
{
	__u64 hash = 0;

#pragma unroll
	for (int i = 0; i < HASHED_WORDS; i++) {
		__u64 word = words[i];
		__u64 nuls = (word - EACH_BYTE(1)) & ~word & EACH_BYTE(0x80);

		hash = mix(hash, word & (nuls ^ (nuls - 1)));
		if (nuls)
			break;
	}
	return hash;
}

INLINE __u64 read_text_hash(__u64 address)
{
	__u64 words[HASHED_WORDS];

	/* Whole words are quicker, but a string may end just before memory that is not mapped. */
	if (unlikely(bpf_probe_read_kernel(words, sizeof(words), (void *)address)))
		bpf_probe_read_kernel_str(words, sizeof(words), (void *)address);
	return hash_text(words);
}
