/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupts: each handler of each line, and the x86 system vectors, which have no handler. */
#pragma once

#include "bpf/switch.h"

#define VECTOR_TRACEPOINTS(end)                                                                  \
	"?raw_tp/local_timer" end ",reschedule" end ",call_function" end                         \
	",call_function_single" end ",irq_work" end ",x86_platform_ipi" end ",spurious_apic" end \
	",error_apic" end ",thermal_apic" end ",threshold_apic" end ",deferred_error_apic" end

HOT struct cpu_state *interrupted_cpu(void)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && unlikely(cpu->adopt) && !cpu->context.depth)
		adopt_current();
	return cpu;
}

SEC("?tp_btf/irq_handler_entry")
int irq__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_IRQ, .level = LEVEL_HARD, .number = ctx[0] };
	struct irqaction *action = (void *)ctx[1];
	struct cpu_state *cpu = interrupted_cpu();
	__u32 slot;

	if (!cpu || !push(cpu, &slot))
		return 0;
	entry.text = number_of(action->name, &frame_at(cpu, slot)->text);
	entry.hash = hash_text(entry.text);
	enter(cpu, slot, clocks_at(cpu, bpf_ktime_get_ns()), &entry);
	return 0;
}

SEC("?tp_btf/irq_handler_exit")
int irq__leave(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();
	struct outcome outcome;
	__u32 slot;

	if (!cpu || !find_open(cpu, CLASS_IRQ, &slot))
		return 0;
	outcome = finish(cpu, slot, CLASS_IRQ, clocks_at(cpu, bpf_ktime_get_ns()));
	if (outcome.sums && (int)ctx[2] == IRQ_NONE)
		outcome.sums->extras[IRQ_UNHANDLED]++;
	if (is_delayed(CLASS_IRQ_THREAD) && (int)ctx[2] == IRQ_WAKE_THREAD)
		wake_irq_thread(ctx, cpu, (struct irqaction *)ctx[1], outcome.now_ns);
	pop(cpu, slot);
	return 0;
}

/* A vector has no text. The collector names it by its number. */
SEC(VECTOR_TRACEPOINTS("_entry"))
int irq__enter_vector(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_IRQ, .level = LEVEL_HARD, .number = ctx[0] };
	struct cpu_state *cpu = interrupted_cpu();
	__u32 slot;

	if (cpu && push(cpu, &slot))
		enter(cpu, slot, clocks_at(cpu, bpf_ktime_get_ns()), &entry);
	return 0;
}

SEC(VECTOR_TRACEPOINTS("_exit"))
int irq__leave_vector(__u64 *ctx)
{
	leave(this_cpu(), CLASS_IRQ);
	return 0;
}
