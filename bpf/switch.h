/* SPDX-License-Identifier: GPL-2.0 */
/* Context switches: who has the CPU, whom it took over from, and whose work is parked. */
#pragma once

#include "bpf/threads.h"

/* A kernel thread displaces the last task that had the CPU for work of its own. */
INLINE void note_next(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
		      bool sleeps)
{
	cpu->worker.address = 0;
	cpu->context.thread.is_idle = !next->pid;
	if (!(next->flags & PF_KTHREAD) || !next->pid) {
		cpu->displaced = (struct task_id){};
		cpu->displaced_actor = 0;
		cpu->context.role = ROLE_TASK;
		cpu->context.thread.pid = 0;
		return;
	}
	if (cpu->context.role == ROLE_TASK || !(prev->flags & PF_KTHREAD)) {
		cpu->displaced = cpu->leaving;
		if (settings.task_wants)
			cpu->displaced_actor =
				current_actor(cpu, settings.task_wants, 0, bpf_ktime_get_ns());
		if (bills_each_displaced_task() && !(sleeps && (prev->flags & PF_KTHREAD)))
			cpu->paying_actor = cpu->displaced_actor;
	}
	load_task_id(&cpu->context.thread, next->pid, next);
	cpu->context.role = role_of(next->flags, cpu->context.thread.words[0]);
}

/* Parks the work of the task that leaves, and resumes that of the one that comes. */
INLINE void switch_work(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
			bool sleeps, __u64 now_ns)
{
	if_unlikely(cpu->context.depth) {
		__u64 parked_ns = now_ns ?: bpf_ktime_get_ns();

		load_task_id(&cpu->context.thread, prev->pid, prev);
		bill_first_task(cpu, parked_ns);
		park(prev->pid, sleeps, parked_ns);
	}
	note_next(cpu, prev, next, sleeps);
	if_unlikely(*parked_hint(next->pid)) {
		int found = resume(next->pid, now_ns);

		if (found == MARKED_FOR_ADOPTION)
			adopt_work(address_of(next, &cpu->switch_scratch));
		if (found < RESUMED)
			return;
		profile_sleep(cpu, next);
		record_sleep(cpu, next);
		if (found == RESUMED_AFTER_LONG_SLEEP && finds_holders())
			catch_sleeper(cpu, next, now_ns);
		bill_displaced_task(cpu);
	}
}

/* Ends the history of the task that leaves. */
INLINE void add_switch_spans(struct cpu_state *cpu, struct task_struct *prev, __s64 offset_ns,
			     __u64 now_ns)
{
	__u64 since_ns = now_ns;

	if (came_at_last_switch(cpu, prev->pid, prev->flags))
		since_ns = cpu->last_switch.ns ?: now_ns;
	else if (has_scheduler_times() && prev->pid)
		since_ns = prev->sched_info.last_arrival + offset_ns;
	if_unlikely(cpu->context.depth)
		add_open_spans(cpu->context.depth, now_ns);
	add_task_span(cpu, &cpu->leaving, since_ns, now_ns);
}

/* The scheduler clears the time at which a task was queued only after this tracepoint. */
INLINE void note_switch(struct cpu_state *cpu, struct task_struct *next, __s64 offset_ns,
			__u64 now_ns)
{
	__u64 queued_ns = has_scheduler_times() ? next->sched_info.last_queued : 0;

	cpu->last_switch.ns = now_ns;
	cpu->last_switch.tid = next->pid;
	cpu->last_switch.can_move =
		bpf_core_field_exists(next->nr_cpus_allowed) && next->nr_cpus_allowed > 1;
	if (queued_ns)
		queued_ns = earlier(now_ns, queued_ns + offset_ns);
	cpu->last_switch.queued_ns = queued_ns;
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
	bool has_kernel_thread = (prev->flags | next->flags) & PF_KTHREAD;
	bool wants_every_switch = user_tasks_are_traced() || is_recording();
	const struct task_switch change = { prev, next, preempted };
	struct cpu_state *cpu;
	__s64 offset_ns = 0;
	__u64 now_ns = 0, scheduler_ns = 0;
	bool sleeps;

	/* On PREEMPT_RT, any task may be in the middle of a softirq. */
	if (likely(!has_kernel_thread && !wants_every_switch && !is_preempt_rt()))
		return 0;
	cpu = this_cpu();
	if (!cpu || (!has_kernel_thread && !wants_every_switch && !cpu->context.depth &&
		     !*parked_hint(next->pid)))
		return 0;
	/* Loads of pointers are slow to verify, so these come before the paths branch. */
	load_task_id(&cpu->leaving, prev->tgid, prev->group_leader);
	if (finds_holders() && has_scheduler_times())
		scheduler_ns = prev->se.cfs_rq->rq->clock;
	sleeps = !preempted && state_of(prev) != TASK_RUNNING;

	WORK_CLASSES(SWITCH_OUT)
	if (slices_are_traced() || finds_holders() || is_recording())
		now_ns = bpf_ktime_get_ns();
	if_unlikely(is_recording())
		record_switch(cpu, prev, next, now_ns);
	if (finds_holders() && has_scheduler_times())
		offset_ns = clock_offset_ns(cpu, scheduler_ns, now_ns);
	if (finds_holders())
		add_switch_spans(cpu, prev, offset_ns, now_ns);
	if (slices_are_traced()) {
		leave_slice(cpu, prev, now_ns);
		begin_wait(cpu, prev, sleeps, now_ns);
	}
	if (has_kernel_thread || is_preempt_rt() || cpu->context.role != ROLE_TASK ||
	    cpu->context.depth)
		switch_work(cpu, prev, next, sleeps, now_ns);
	if (now_ns)
		note_switch(cpu, next, offset_ns, now_ns);
	if (slices_are_traced())
		enter_slice(cpu, next, now_ns);
	WORK_CLASSES(SWITCH_IN)
	return 0;
}
