/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches: who has the CPU, whom it took over from, and whose work is parked. */
#pragma once

#include "bpf/threads.h"

/* A kernel thread displaces the last task that had the CPU for work of its own. */
INLINE void note_next(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next)
{
	cpu->worker.address = 0;
	if (!(next->flags & PF_KTHREAD) || !next->pid) {
		cpu->displaced = (struct task_id){};
		cpu->displaced_actor = 0;
		cpu->context.role = ROLE_TASK;
		cpu->context.thread.pid = 0;
		return;
	}
	if (cpu->context.role == ROLE_TASK) {
		load_task_id(&cpu->displaced, prev->tgid, prev->group_leader);
		if (settings.task_wants)
			cpu->displaced_actor =
				current_actor(cpu, settings.task_wants, 0, bpf_ktime_get_ns());
	}
	load_task_id(&cpu->context.thread, next->pid, next);
	cpu->context.role = role_of(next->flags, cpu->context.thread.words[0]);
}

/* Parks the work of the task that leaves, and resumes that of the one that comes. */
INLINE void switch_work(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
			__u64 now_ns)
{
	if_unlikely(cpu->context.depth) {
		load_task_id(&cpu->context.thread, prev->pid, prev);
		park(prev->pid, now_ns ?: bpf_ktime_get_ns());
	}
	note_next(cpu, prev, next);
	if_unlikely(*parked_hint(next->pid))
		if (resume(next->pid, now_ns) == MARKED_FOR_ADOPTION)
			adopt_work(address_of(next, &cpu->switch_scratch));
}

#define CALL_IF_IT_FOLLOWS(constant, traits, callback)                  \
	if (((traits)&FOLLOWS_SWITCHES) && is_traced(CLASS_##constant)) \
		callback(cpu, &change);
#define SWITCH_OUT(constant, name, traits, description) \
	CALL_IF_IT_FOLLOWS(constant, traits, name##_switch_out)
#define SWITCH_IN(constant, name, traits, description) \
	CALL_IF_IT_FOLLOWS(constant, traits, name##_switch_in)

SEC("?tp_btf/sched_switch")
int BPF_PROG(engine__switch, bool preempted, struct task_struct *prev, struct task_struct *next)
{
	bool may_have_work = is_preempt_rt() || ((prev->flags | next->flags) & PF_KTHREAD);
	const struct task_switch change = { prev, next, preempted };
	struct cpu_state *cpu;
	__u64 now_ns = 0;

	if (likely(!may_have_work && !slices_are_traced()))
		return 0;
	cpu = this_cpu();
	if (!cpu)
		return 0;

	WORK_CLASSES(SWITCH_OUT)
	if (slices_are_traced()) {
		now_ns = bpf_ktime_get_ns();
		leave_slice(cpu, prev, !preempted && state_of(prev) != TASK_RUNNING, now_ns);
	}
	if (may_have_work || cpu->context.role != ROLE_TASK || cpu->context.depth)
		switch_work(cpu, prev, next, now_ns);
	if (slices_are_traced())
		enter_slice(cpu, prev, next, now_ns);
	WORK_CLASSES(SWITCH_IN)
	return 0;
}
