/* SPDX-License-Identifier: GPL-2.0 */
/* Tasks. An atom is one time slice, which the engine follows at context switches (slices.h). */
#pragma once

#include "bpf/threads.h"

INLINE void sched_list_visits(struct task_struct *task, struct visit *visits)
{
	list_waiting_task(CLASS_SCHED, task, visits);
}

INLINE void sched_visit(const struct visit *visit, struct visit *other)
{
	visit_waiting_task(visit);
}

SEC("?raw_tp")
int BPF_PROG(sched__inspect, struct task_struct *task)
{
	return inspect_task(CLASS_SCHED, task);
}
