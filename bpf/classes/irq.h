/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupts: each handler of each line, and the x86 system vectors, which have no handler. */
#pragma once

#include "bpf/sampler.h"
#include "bpf/threads.h"

#define VECTOR_TRACEPOINTS(end)                                                                  \
	"?raw_tp/local_timer" end ",reschedule" end ",call_function" end                         \
	",call_function_single" end ",irq_work" end ",x86_platform_ipi" end ",spurious_apic" end \
	",error_apic" end ",thermal_apic" end ",threshold_apic" end ",deferred_error_apic" end

INLINE bool watches_timer(void)
{
	return finds_holders() || settings.sampler;
}

/* On arm64 the timer interrupt is an ordinary handler. On x86 it is a vector. */
INLINE bool is_timer_handler(__u64 name_hash)
{
	const __u64 name[] = { 0x6d69745f68637261ULL, 0x7265 }; /* "arch_timer", as it loads */

	return is_arm64() && watches_timer() && name_hash == mix(mix(0, name[0]), name[1]);
}

/* Only the timer interrupt has a delay, since only its raise has a known time. */
INLINE __u64 raise_of_timer(void *ctx, struct cpu_state *cpu, __u32 slot, __u64 now_ns)
{
	__u64 due_ns = finds_holders() ? enter_timer_interrupt(ctx, cpu, slot, now_ns) : 0;

	if_unlikely(is_recording())
		record_tick(ctx, cpu, slot, due_ns ? elapsed(due_ns, now_ns) : 0, now_ns);
	sample_at_tick(ctx, cpu, slot, due_ns, now_ns);
	return is_delayed(CLASS_IRQ) ? due_ns : 0;
}

SEC("?tp_btf/irq_handler_entry")
int BPF_PROG(irq__enter, int line, struct irqaction *action)
{
	struct entry entry = { .class = CLASS_IRQ, .level = LEVEL_HARD, .number = line };
	struct cpu_state *cpu = this_cpu();
	const char *name = action->name;
	__u64 slot, now_ns;

	if (!cpu || !push_interrupt(cpu, &slot))
		return 0;
	entry.text = address_of(name, &frame_at(cpu, slot)->text);
	entry.hash =
		settings.has_string_loads ? hash_text(words_of(name)) : read_text_hash(entry.text);
	now_ns = bpf_ktime_get_ns();
	if_unlikely(is_timer_handler(entry.hash))
		entry.raise.ns = raise_of_timer(ctx, cpu, slot, now_ns);
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

/* The thread is woken right after the handler's exit, so this spares a hook on every wake-up. */
INLINE void raise_handler_thread(void *ctx, struct irqaction *action)
{
	struct cpu_state *cpu = this_cpu();
	__u64 thread = cpu ? address_of(action->thread, &cpu->scratch[CLASS_IRQ]) : 0;

	if (cpu && thread && !(action->thread_flags & IRQTF_RUNTHREAD))
		raise_item(cpu, CLASS_IRQ_THREAD, thread, 0, 0,
			   raise_at(ctx, cpu, bpf_ktime_get_ns()));
}

SEC("?tp_btf/irq_handler_exit")
int BPF_PROG(irq__leave, int line, struct irqaction *action, int result)
{
	if (likely(result == IRQ_HANDLED)) {
		struct cpu_state *cpu = this_cpu();

		leave(cpu, CLASS_IRQ, LEVEL_HARD, false);
		if (is_arm64() && cpu)
			leave_timer_interrupt(cpu);
		return 0;
	}
	if (is_delayed(CLASS_IRQ_THREAD) && result == IRQ_WAKE_THREAD)
		raise_handler_thread(ctx, action);
	leave_slowly(CLASS_IRQ, bpf_ktime_get_ns(), result == IRQ_NONE ? EXTRA_ONE : EXTRA_NOTHING);
	return 0;
}

/* A vector has no text. The collector names it by its number. */
SEC(VECTOR_TRACEPOINTS("_entry"))
int BPF_PROG(irq__enter_vector, int vector)
{
	struct entry entry = { .class = CLASS_IRQ, .level = LEVEL_HARD, .number = vector };
	struct cpu_state *cpu = this_cpu();
	__u64 slot, now_ns;

	if (!cpu)
		return 0;
	/*
	 * Notices a withheld switch before the task leaves again. A handler's entry does not do
	 * this, since on arm64 it may be an NMI in the middle of a switch.
	 */
	if (user_tasks_are_traced() || (slices_are_traced() && cpu->context.thread.pid))
		check_slice(cpu, bpf_get_current_pid_tgid());
	if (!push_interrupt(cpu, &slot))
		return 0;
	now_ns = bpf_ktime_get_ns();
	if (vector == LOCAL_TIMER_VECTOR && watches_timer())
		entry.raise.ns = raise_of_timer(ctx, cpu, slot, now_ns);
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

SEC(VECTOR_TRACEPOINTS("_exit"))
int BPF_PROG(irq__leave_vector, int vector)
{
	struct cpu_state *cpu = this_cpu();

	leave(cpu, CLASS_IRQ, LEVEL_HARD, false);
	if (vector == LOCAL_TIMER_VECTOR && cpu)
		leave_timer_interrupt(cpu);
	return 0;
}
