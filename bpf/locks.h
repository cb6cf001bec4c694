/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeping NMIs away from the locks of maps.
 *
 * Updating a hash or queue map takes a raw spinlock with interrupts off, which is safe everywhere
 * but in an NMI: if the NMI came while its CPU held that lock, it would spin for ever. So every
 * update of a map that an NMI may update too stands between begin_locking() and end_locking(), and
 * an NMI that finds its CPU between the two goes without. The collector never updates those maps by
 * system call, but runs programs that do (queries.h). docs/architecture.md has the whole audit.
 */
#pragma once

#include "bpf/base.h"

/* x86's NMIs have a hook of their own. arm64's come through the hooks of ordinary handlers. */
INLINE bool in_nmi(const struct cpu_state *cpu)
{
	struct task_struct *task;

	if (!is_arm64())
		return cpu->in_nmi;
	task = current_task();
	return BPF_CORE_READ(task, thread_info.preempt_count) & NMI_MASK;
}

/* If this is false, take no lock, and do not call end_locking(). */
INLINE bool begin_locking(struct cpu_state *cpu)
{
	if (ONCE(cpu->locking) && in_nmi(cpu))
		return false;
	__sync_fetch_and_add(&cpu->locking, 1);
	return true;
}

INLINE void end_locking(struct cpu_state *cpu)
{
	__sync_fetch_and_add(&cpu->locking, -1);
}
