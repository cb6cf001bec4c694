/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches: who has the CPU, whom it took over from, and whose work is parked. */
#pragma once

#include "bpf/classes/irq_thread.h"
#include "bpf/classes/sched.h"
#include "bpf/classes/workqueue.h"
#include "bpf/parking.h"

/* Called from an interrupt, since a task that hogs its CPU may never be switched. */
RARE int adopt_current(void)
{
	__u64 task = bpf_get_current_task();
	struct cpu_state *cpu = this_cpu();
	struct task_id thread = {};

	if (!cpu || cpu->context.depth)
		return 0;
	cpu->context.adopt = false;
	read_thread(&thread, (struct task_struct *)task);
	cpu->context.role =
		role_of(BPF_CORE_READ((struct task_struct *)task, flags), thread.words[0]);
	if (cpu->context.role != ROLE_TASK)
		cpu->context.thread = thread;
	if (is_traced(CLASS_SCHED))
		adopt_slice(task);
	if (cpu->context.role == ROLE_WORKER && is_traced(CLASS_WORKQUEUE)) {
		remove_parked(thread.pid);
		adopt_item(task);
	}
	if (cpu->context.role == ROLE_IRQ_THREAD && is_traced(CLASS_IRQ_THREAD))
		enter_irq_thread(task, FRAME_UNTIMED);
	return 0;
}

/* A kernel thread's host is the last task to have had the CPU for work of its own. */
HOT void note_next(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next)
{
	cpu->worker.address = 0;
	if (!(next->flags & PF_KTHREAD) || !next->pid) {
		cpu->host = (struct task_id){};
		cpu->host_party = 0;
		cpu->context.role = ROLE_TASK;
		cpu->context.thread.pid = 0;
		return;
	}
	if (cpu->context.role == ROLE_TASK) {
		load_task_id(&cpu->host, prev->tgid, prev->group_leader);
		if (settings.task_wants)
			cpu->host_party =
				current_party(cpu, settings.task_wants, 0, bpf_ktime_get_ns());
	}
	load_task_id(&cpu->context.thread, next->pid, next);
	cpu->context.role = role_of(next->flags, cpu->context.thread.words[0]);
}

/* Parks the work of the task that leaves, and resumes that of the one that comes. */
HOT void switch_work(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
		     __u64 now_ns)
{
	if_seldom(cpu->context.depth) {
		load_task_id(&cpu->context.thread, prev->pid, prev);
		park(prev->pid, now_ns ?: bpf_ktime_get_ns());
	}
	note_next(cpu, prev, next);
	if_seldom(*parked_hint(next->pid))
		if (resume(next->pid, now_ns) == MARKED_FOR_ADOPTION)
			adopt_item(number_of(next, &cpu->scratch[CLASS_SCHED]));
}

HOT bool is_in_irq_thread(const struct cpu_state *cpu)
{
	return is_traced(CLASS_IRQ_THREAD) && cpu->context.role == ROLE_IRQ_THREAD;
}

SEC("?tp_btf/sched_switch")
int engine__switch(__u64 *ctx)
{
	struct task_struct *prev = (void *)ctx[1], *next = (void *)ctx[2];
	bool may_have_work = is_preempt_rt() || ((prev->flags | next->flags) & PF_KTHREAD);
	bool preempted = ctx[0];
	struct cpu_state *cpu;
	__u64 now_ns = 0;

	if (likely(!may_have_work && !is_traced(CLASS_SCHED)))
		return 0;
	cpu = this_cpu();
	if (!cpu)
		return 0;

	/* A handler that sleeps does so uninterruptibly. The wait for an interrupt does not. */
	if_seldom(is_in_irq_thread(cpu))
		if (!preempted && (state_of(prev) & (TASK_INTERRUPTIBLE | TASK_DEAD)))
			leave_irq_thread();
	if (is_traced(CLASS_SCHED)) {
		now_ns = bpf_ktime_get_ns();
		leave_slice(cpu, prev, !preempted && state_of(prev) != TASK_RUNNING, now_ns);
	}
	if (may_have_work || cpu->context.role != ROLE_TASK || cpu->context.depth)
		switch_work(cpu, prev, next, now_ns);
	if (is_traced(CLASS_SCHED))
		enter_slice(cpu, prev, next, now_ns);
	if_seldom(is_in_irq_thread(cpu))
		if (!cpu->context.depth)
			enter_irq_thread(number_of(next, &cpu->scratch[CLASS_SCHED]), 0);
	return 0;
}
