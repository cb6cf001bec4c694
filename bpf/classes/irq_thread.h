/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threaded handlers. They have no tracepoints, so an atom lasts from the thread's switch in until
 * it sleeps for the next interrupt, and runs that follow each other without a sleep are one atom.
 */
#pragma once

#include "bpf/pending.h"
#include "bpf/task.h"

/* The wake-up follows the handler's exit, so no hook on every wake-up in the system is needed. */
HOT void wake_irq_thread(void *ctx, struct irqaction *action)
{
	struct cpu_state *cpu = this_cpu();
	__u64 thread = cpu ? number_of(action->thread, &cpu->scratch[CLASS_IRQ_THREAD]) : 0;

	if (cpu && thread && !(action->thread_flags & IRQTF_RUNTHREAD))
		raise_item(cpu, CLASS_IRQ_THREAD, thread, 0, 0,
			   raise_at(ctx, cpu, bpf_ktime_get_ns()));
}

RARE int enter_irq_thread(__u64 thread, __u32 flags)
{
	struct entry entry = { .class = CLASS_IRQ_THREAD, .level = LEVEL_THREAD, .flags = flags };
	struct irqaction *action = kthread_data((struct task_struct *)thread);
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot;

	if (!cpu || !push(cpu, &slot))
		return 0;
	/* Otherwise it is starting, stopping, or going on with a handler that slept. */
	if (!flags && !(BPF_CORE_READ(action, thread_flags) & IRQTF_RUNTHREAD))
		entry.flags = FRAME_UNCOUNTED;
	entry.number = BPF_CORE_READ(action, irq);
	entry.text = (__u64)BPF_CORE_READ(action, name);
	entry.hash = read_text_hash(entry.text);
	entry.raise = take_raise(CLASS_IRQ_THREAD, thread, now_ns, ITEM_IDLE);
	enter_as_of(cpu, slot, now_ns, &entry);
	return 0;
}

RARE int leave_irq_thread(void)
{
	leave_carefully(CLASS_IRQ_THREAD, bpf_ktime_get_ns(), 0);
	/* A wake-up that came while it ran has been served already. */
	take_raise(CLASS_IRQ_THREAD, bpf_get_current_task(), ANY_TIME, ITEM_IDLE);
	return 0;
}

SEC("?raw_tp")
int irq_thread__inspect(__u64 *ctx)
{
	struct task_struct *thread = (void *)ctx[0];
	struct irqaction *action = kthread_data(thread);

	inspection.name.number = BPF_CORE_READ(action, irq);
	bpf_probe_read_kernel_str(inspection.name.text, TEXT_LEN, BPF_CORE_READ(action, name));
	inspection.cpu = BPF_CORE_READ(thread, wake_cpu);
	read_thread(&inspection.thread, thread);
	return BPF_CORE_READ(action, thread) == thread &&
	       (BPF_CORE_READ(action, thread_flags) & IRQTF_RUNTHREAD);
}
