/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks. An atom is one time slice, which the engine follows at context switches (slices.h). */
#pragma once

#include "bpf/threads.h"

SEC("?raw_tp/sched_waking,sched_wakeup_new")
int BPF_PROG(sched__raise, __u64 task)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();

	if (cpu)
		raise_item(cpu, CLASS_SCHED, task, 0, 0, raise_at(ctx, cpu, now_ns));
	return 0;
}

INLINE void sched_list_visits(struct task_struct *task, struct visit *visits)
{
	if (is_waiting_for_cpu(task))
		visits[0] = (struct visit){ .address = (__u64)task, .class = CLASS_SCHED };
}

INLINE void sched_visit(const struct visit *visit, struct visit *other)
{
	if (is_waiting_for_cpu((struct task_struct *)visit->address))
		add_found_waiting(CLASS_SCHED, visit->address, 0);
}

SEC("?raw_tp")
int BPF_PROG(sched__inspect, struct task_struct *task)
{
	read_thread(&inspection.thread, task);
	__builtin_memcpy(inspection.name.text, inspection.thread.comm, TASK_NAME_LEN);
	inspection.name.number = inspection.thread.pid;
	inspection.cpu = read_cpu(task);
	return is_waiting_for_cpu(task);
}
