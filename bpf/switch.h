/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Context switches. Work that is switched out in mid-atom is parked with its task, and goes on
 * wherever that task next runs. To the frames, the time away looks like one long interrupt.
 */
#pragma once

#include "bpf/classes/irq_thread.h"
#include "bpf/classes/sched.h"
#include "bpf/classes/workqueue.h"

#define PARKED_HINTS 4096

MAP(HASH, parked, __u32, struct parked, 1, 0); /* by thread id */

/* How many parked threads have ids that end in these bits: nearly always none, and no lookup. */
__u32 parked_hints[PARKED_HINTS] CACHE_ALIGNED;

HOT __u32 *parked_hint(__u32 tid)
{
	return &parked_hints[bounded(tid, PARKED_HINTS)];
}

HOT bool add_parked(__u32 tid, const struct parked *state)
{
	int err = (int)bpf_map_update_elem(&parked, &tid, state, BPF_NOEXIST);

	if (!err)
		__sync_fetch_and_add(parked_hint(tid), 1);
	return !err;
}

HOT void remove_parked(__u32 tid)
{
	int err = (int)bpf_map_delete_elem(&parked, &tid);

	if (!err)
		__sync_fetch_and_add(parked_hint(tid), -1);
}

RARE int park(__u32 tid, __u64 now_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct context *context;

	if (!cpu)
		return 0;
	context = &cpu->context;
	context->paused_ns = now_ns;
	for (__u32 slot = 0; slot < PARKED_DEPTH && slot < context->depth; slot++)
		learn_task(cpu, &cpu->frames[slot]);
	if (*parked_hint(tid))
		remove_parked(tid); /* a mark for adoption, which real frames make needless */
	if (tid && context->depth <= PARKED_DEPTH && add_parked(tid, (struct parked *)cpu))
		park_meters(tid);
	else
		COUNT_FAULT(cpu, unpaired);
	for (__u32 slot = 0; slot < MAX_DEPTH; slot++)
		ONCE(cpu->frames[slot].start_ns) = 0;
	pop(cpu, 0);
	return 0;
}

/* Each CPU keeps the part of an atom's CPU time that was spent on it. */
RARE int migrate_frame(__u32 slot, __u64 own_ns)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && frame_at(cpu, slot)->start_ns) {
		settle(frame_at(cpu, slot), own_ns);
		assign_row(slot);
	}
	return 0;
}

RARE int resume(__u32 tid, __u64 task, __u64 now_ns)
{
	struct parked *state = bpf_map_lookup_elem(&parked, &tid);
	struct cpu_state *cpu = this_cpu();
	__u64 own_ns;
	bool moved;

	if (!state || !cpu)
		return 0;
	if (!state->context.depth) {
		remove_parked(tid);
		return adopt_item(task);
	}
	moved = state->context.cpu != cpu->context.cpu;
	state->context.cpu = cpu->context.cpu;
	/* The depth goes first, so that an NMI keeps clear of the frames. */
	ONCE(cpu->context.depth) = state->context.depth;
	barrier();
	*(struct parked *)cpu = *state;
	remove_parked(tid);
	now_ns = now_ns ?: bpf_ktime_get_ns();
	cpu->context.spent_ns[LEVEL_HARD] += now_ns - cpu->context.paused_ns;
	cpu->context.paused_ns = now_ns;
	resume_meters(tid);
	own_ns = clocks_at(cpu, now_ns).own_ns;
	for (__u32 slot = 0; moved && slot < PARKED_DEPTH; slot++)
		migrate_frame(slot, own_ns);
	return 0;
}

/* Called from an interrupt, since a task that hogs its CPU may never be switched. */
RARE int adopt_current(void)
{
	__u64 task = bpf_get_current_task();
	struct cpu_state *cpu = this_cpu();
	struct task_id thread = {};

	if (!cpu)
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
	if (!(next->flags & PF_KTHREAD) || !next->pid) {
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
	cpu->worker.address = 0;
}

SEC("?tp_btf/sched_switch")
int engine__switch(__u64 *ctx)
{
	struct task_struct *prev = (void *)ctx[1], *next = (void *)ctx[2];
	bool preempted = ctx[0];
	struct cpu_state *cpu;
	__u64 now_ns = 0, *scratch;

	if (!is_traced(CLASS_SCHED) && !is_preempt_rt() &&
	    likely(!((prev->flags | next->flags) & PF_KTHREAD)))
		return 0;
	cpu = this_cpu();
	if (!cpu)
		return 0;
	scratch = &cpu->scratch[CLASS_SCHED];

	/* A handler that sleeps does so uninterruptibly. The wait for an interrupt does not. */
	if (is_traced(CLASS_IRQ_THREAD) && cpu->context.role == ROLE_IRQ_THREAD && !preempted &&
	    (state_of(prev) & (TASK_INTERRUPTIBLE | TASK_DEAD)))
		leave_irq_thread();
	if (is_traced(CLASS_SCHED)) {
		now_ns = bpf_ktime_get_ns();
		leave_slice(cpu, prev, !preempted && state_of(prev) != TASK_RUNNING, now_ns);
	}
	if (unlikely(cpu->context.depth)) {
		load_task_id(&cpu->context.thread, prev->pid, prev);
		park(prev->pid, now_ns ?: bpf_ktime_get_ns());
	}

	note_next(cpu, prev, next);
	if (unlikely(*parked_hint(next->pid)))
		resume(next->pid, number_of(next, scratch), now_ns);
	if (is_traced(CLASS_SCHED))
		enter_slice(cpu, prev, next, now_ns);
	if (is_traced(CLASS_IRQ_THREAD) && cpu->context.role == ROLE_IRQ_THREAD &&
	    !cpu->context.depth)
		enter_irq_thread(number_of(next, scratch), 0);
	return 0;
}
