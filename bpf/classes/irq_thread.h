/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threaded handlers. They have no tracepoints, so an atom lasts from the switch to the thread until
 * it sleeps for the next interrupt. Runs that follow each other without a sleep are one atom. The
 * raise is the exit of the handler that wakes the thread, which the class irq traces.
 */
#pragma once

#include "bpf/threads.h"

/*
 * The wait for the next interrupt is interruptible. A handler that sleeps does so uninterruptibly.
 */
#define BETWEEN_HANDLERS (TASK_INTERRUPTIBLE | TASK_DEAD)

INLINE bool has_been_woken(struct irqaction *action)
{
	return BPF_CORE_READ(action, thread_flags) & IRQTF_RUNTHREAD;
}

INLINE void name_handler(struct entry *entry, struct irqaction *action)
{
	entry->class = CLASS_IRQ_THREAD;
	entry->number = BPF_CORE_READ(action, irq);
	entry->text = (__u64)BPF_CORE_READ(action, name);
	entry->hash = read_text_hash(entry->text);
}

SLOW_PATH int enter_irq_thread(__u64 thread)
{
	struct irqaction *action = kthread_data((struct task_struct *)thread);
	struct entry entry = { .level = LEVEL_THREAD };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot;

	/* On newer kernels, a new thread has its name before it has its handler. */
	if (!cpu || !action || !push(cpu, &slot))
		return 0;
	/* Otherwise it is starting, stopping, or going on with a handler that slept. */
	if (!has_been_woken(action))
		entry.flags = FRAME_UNCOUNTED;
	name_handler(&entry, action);
	entry.raise = consume_raise(CLASS_IRQ_THREAD, thread, now_ns, ITEM_IDLE);
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

INLINE void leave_irq_thread(struct cpu_state *cpu)
{
	__u64 now_ns = bpf_ktime_get_ns();

	bill_first_task(cpu, now_ns);
	leave_slowly(CLASS_IRQ_THREAD, now_ns, EXTRA_NOTHING);
	/* A wake-up that came while it ran has been served already. */
	consume_raise(CLASS_IRQ_THREAD, bpf_get_current_task(), ANY_TIME, ITEM_IDLE);
}

INLINE void irq_thread_switch_out(struct cpu_state *cpu, const struct task_switch *change)
{
	if_unlikely(cpu->context.role == ROLE_IRQ_THREAD)
		if (!change->preempted && (state_of(change->prev) & BETWEEN_HANDLERS))
			leave_irq_thread(cpu);
}

INLINE void irq_thread_switch_in(struct cpu_state *cpu, const struct task_switch *change)
{
	if_unlikely(cpu->context.role == ROLE_IRQ_THREAD)
		if (!cpu->context.depth)
			enter_irq_thread(address_of(change->next, &cpu->switch_scratch));
}

INLINE bool irq_thread_is_running(struct task_struct *task, struct entry *entry)
{
	struct irqaction *action = kthread_data(task);

	if (read_role(task) != ROLE_IRQ_THREAD || (read_state(task) & BETWEEN_HANDLERS) ||
	    (has_been_woken(action) && is_waiting_for_cpu(task)))
		return false;
	name_handler(entry, action);
	return true;
}

INLINE void irq_thread_list_visits(struct task_struct *task, struct visit *visits)
{
	if (read_role(task) == ROLE_IRQ_THREAD && has_been_woken(kthread_data(task)))
		visits[0] = (struct visit){ .address = (__u64)task, .class = CLASS_IRQ_THREAD };
}

INLINE void irq_thread_visit(const struct visit *visit, struct visit *other)
{
	add_found_waiting(CLASS_IRQ_THREAD, visit->address, 0);
}

SEC("?raw_tp")
int BPF_PROG(irq_thread__inspect, struct task_struct *thread)
{
	struct irqaction *action = kthread_data(thread);

	inspection.name.number = BPF_CORE_READ(action, irq);
	bpf_probe_read_kernel_str(inspection.name.text, TEXT_LEN, BPF_CORE_READ(action, name));
	inspection.cpu = read_cpu(thread);
	read_thread(&inspection.thread, thread);
	return BPF_CORE_READ(action, thread) == thread && has_been_woken(action);
}
