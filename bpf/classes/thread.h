/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Kernel threads that no other class explains. An atom is one time slice, which the engine follows
 * at context switches (slices.h). A kthread_worker's items are left in, unless they are traced.
 */
#pragma once

#include "bpf/threads.h"

INLINE void thread_list_visits(struct task_struct *task, struct visit *visits)
{
	list_waiting_task(CLASS_THREAD, task, visits);
}

INLINE void thread_visit(const struct visit *visit, struct visit *other)
{
	visit_waiting_task(visit);
}

SEC("?raw_tp")
int BPF_PROG(thread__inspect, struct task_struct *task)
{
	return inspect_task(CLASS_THREAD, task);
}
