/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupts: each handler of each line, and the x86 system vectors, which have no handler. */
#pragma once

#include "bpf/switch.h"

#define VECTOR_TRACEPOINTS(end)                                                                  \
	"?raw_tp/local_timer" end ",reschedule" end ",call_function" end                         \
	",call_function_single" end ",irq_work" end ",x86_platform_ipi" end ",spurious_apic" end \
	",error_apic" end ",thermal_apic" end ",threshold_apic" end ",deferred_error_apic" end

HOT bool push_interrupt(struct cpu_state *cpu, __u64 *slot)
{
	if_seldom(cpu->context.adopt)
		adopt_current();
	return push(cpu, slot);
}

SEC("?tp_btf/irq_handler_entry")
int irq__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_IRQ, .level = LEVEL_HARD };
	struct cpu_state *cpu = this_cpu();
	__u64 slot;
	struct irqaction *action = (void *)ctx[1];
	const char *name = action->name;

	if (!cpu || !push_interrupt(cpu, &slot))
		return 0;
	entry.number = ctx[0];
	entry.text = number_of(name, &frame_at(cpu, slot)->text);
	entry.hash =
		settings.has_string_loads ? hash_text(words_of(name)) : read_text_hash(entry.text);
	enter(cpu, slot, &entry);
	return 0;
}

SEC("?tp_btf/irq_handler_exit")
int irq__leave(__u64 *ctx)
{
	int result = (int)ctx[2];

	if (likely(result == IRQ_HANDLED)) {
		leave(CLASS_IRQ, LEVEL_HARD, false);
		return 0;
	}
	if (is_delayed(CLASS_IRQ_THREAD) && result == IRQ_WAKE_THREAD)
		wake_irq_thread(ctx, (struct irqaction *)ctx[1]);
	leave_carefully(CLASS_IRQ, bpf_ktime_get_ns(), result == IRQ_NONE);
	return 0;
}

/* A vector has no text. The collector names it by its number. */
SEC(VECTOR_TRACEPOINTS("_entry"))
int irq__enter_vector(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_IRQ, .level = LEVEL_HARD };
	struct cpu_state *cpu = this_cpu();
	__u64 slot;

	if (!cpu)
		return 0;
	/* Not for a handler, which on arm64 may be an NMI in the middle of a switch. */
	if_seldom(is_traced(CLASS_SCHED))
		check_slice(cpu);
	entry.number = ctx[0];
	if (push_interrupt(cpu, &slot))
		enter(cpu, slot, &entry);
	return 0;
}

SEC(VECTOR_TRACEPOINTS("_exit"))
int irq__leave_vector(__u64 *ctx)
{
	leave(CLASS_IRQ, LEVEL_HARD, false);
	return 0;
}
