/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A task's delay: all its time on a run queue, after a wake-up or a preemption.
 *
 * A preemption is seen at the switch. Seeing wake-ups takes a hook on every wake-up in the system,
 * which is attached only when user tasks or sources are wanted. Otherwise a kernel thread's wait is
 * read from the scheduler's own records, which are those of /proc/PID/schedstat.
 */
#pragma once

#include "bpf/engine.h"

/* "kworker/", as it loads. A new worker has its flag only once it runs. */
#define PREFIX_KWORKER 0x2f72656b726f776bULL

/* The classes of tasks. */
#define KERNEL_THREADS \
	((enum work_class)__builtin_ctz(classes_with(IS_TASK) & classes_with(IS_KERNEL_WORK)))
#define OTHER_TASKS ((enum work_class)__builtin_ctz(classes_of_user_tasks()))

/* The class of a task's time slices, which may not be traced. */
INLINE enum work_class class_of_task(__u32 flags, __u32 tid, __u64 name_prefix)
{
	bool is_unexplained = (flags & PF_KTHREAD) && tid && name_prefix != PREFIX_KWORKER &&
			      role_of(flags, name_prefix) == ROLE_TASK;

	return is_traced(KERNEL_THREADS) && is_unexplained ? KERNEL_THREADS : OTHER_TASKS;
}

/* For a task that may be loaded from directly. */
INLINE enum work_class class_of(struct task_struct *task)
{
	return class_of_task(task->flags, task->pid, words_of(task->comm)[0]);
}

/* For any address. */
INLINE enum work_class read_class(struct task_struct *task)
{
	struct task_id thread = {};

	read_thread(&thread, task);
	return class_of_task(BPF_CORE_READ(task, flags), thread.pid, thread.words[0]);
}

INLINE void raise_task(void *ctx, struct task_struct *task)
{
	enum work_class class = class_of(task);
	bool is_recorded = is_recording() && (is_delayed(class) || (task->flags & PF_KTHREAD));
	struct cpu_state *cpu = is_delayed(class) || is_recorded ? this_cpu() : NULL;
	__u64 now_ns;

	if (!cpu)
		return;
	now_ns = bpf_ktime_get_ns();
	if_unlikely(is_recorded)
		record_wake_up(cpu, task->pid, now_ns);
	/* Both tracepoints fire with interrupts off. */
	if (is_delayed(class))
		raise_item(cpu, class, address_of(task, &cpu->switch_scratch), 0, 0,
			   raise_at(ctx, cpu, now_ns));
}

SEC("?tp_btf/sched_waking")
int BPF_PROG(wakeups__raise, struct task_struct *task)
{
	raise_task(ctx, task);
	return 0;
}

SEC("?tp_btf/sched_wakeup_new")
int BPF_PROG(wakeups__raise_new, struct task_struct *task)
{
	raise_task(ctx, task);
	return 0;
}

/*
 * Each kernel thread's total wait as of when it last left a CPU, by its id. The scheduler adds to
 * the total when it moves a waiting task to another CPU, and starts timing afresh.
 */
#define NR_PAST_WAITS 1024

struct past_wait {
	__u64 tid;
	__u64 total_ns;
};

static struct past_wait past_waits[NR_PAST_WAITS];

/* A task has left its CPU. If it did not go to sleep, its next wait begins now. */
INLINE void begin_wait(struct cpu_state *cpu, struct task_struct *task, bool sleeps, __u64 now_ns)
{
	enum work_class class = class_of(task);
	__u64 address = address_of(task, &cpu->switch_scratch);

	if (!is_delayed(class) || !task->pid)
		return;
	if (sleeps) {
		if (!settings.sees_wakeups && has_scheduler_times())
			past_waits[bounded(task->pid, NR_PAST_WAITS)] =
				(struct past_wait){ task->pid, task->sched_info.run_delay };
		return;
	}
	/* It may have been woken before it got to sleep, and then it never waited for that. */
	if (settings.sees_wakeups)
		consume_raise(class, address, now_ns, ITEM_IDLE);
	raise_item(cpu, class, address, 0, 0, (struct raise){ .ns = now_ns });
}

/* When the wait began of the task that is getting the CPU, or no raise if that is unknown. */
INLINE struct raise end_wait(struct cpu_state *cpu, enum work_class class, struct task_struct *task,
			     __u64 address, __u64 now_ns)
{
	struct raise raise = consume_raise(class, address, now_ns, ITEM_IDLE);
	struct past_wait *past;

	if (settings.sees_wakeups || !has_scheduler_times() || raise.ns || !is_delayed(class))
		return raise;
	past = &past_waits[bounded(task->pid, NR_PAST_WAITS)];
	raise.ns = cpu->last_switch.queued_ns;
	if (raise.ns && past->tid == (__u64)task->pid)
		raise.ns -= elapsed(past->total_ns, task->sched_info.run_delay);
	past->tid = 0;
	if (raise.ns < tracing_since_ns)
		raise.ns = 0;
	return raise;
}

/* The callbacks of threads.h, and the inspect program, for either class of tasks. */
INLINE void list_waiting_task(enum work_class class, struct task_struct *task, struct visit *visits)
{
	if (is_waiting_for_cpu(task) && read_class(task) == class)
		visits[0] = (struct visit){ .address = (__u64)task, .class = class };
}

INLINE void visit_waiting_task(const struct visit *visit)
{
	if (is_waiting_for_cpu((struct task_struct *)visit->address))
		add_found_waiting(visit->class, visit->address, 0);
}

INLINE bool inspect_task(enum work_class class, struct task_struct *task)
{
	read_thread(&inspection.thread, task);
	__builtin_memcpy(inspection.name.text, inspection.thread.comm, TASK_NAME_LEN);
	inspection.name.number = inspection.thread.pid;
	inspection.cpu = read_cpu(task);
	return is_waiting_for_cpu(task) && read_class(task) == class;
}
