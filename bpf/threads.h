/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adopting the work that kernel threads were in the middle of when tracing began.
 *
 * Only a class knows how to read its threads, so it defines callbacks, according to its traits.
 * The compiler fails if one that its traits call for is missing.
 */
#pragma once

#include "bpf/slices.h"
#include "bpf/ticks.h"

/* What a context switch tells a class. */
struct task_switch {
	struct task_struct *prev; /* both may be loaded from directly */
	struct task_struct *next;
	bool preempted;
};

/* The most lists or tasks that a class may name for one thread. */
#define THREAD_VISITS 3

#define DECLARE_CALLBACKS(constant, name, traits, description)                                   \
	/* HAS_OWN_THREADS: whether this kernel thread is in an atom, and if so which. */        \
	INLINE bool name##_is_running(struct task_struct *task, struct entry *entry);            \
	/* HAS_OWN_THREADS or IS_TASK: where to look for what is waiting for this task. */       \
	INLINE void name##_list_visits(struct task_struct *task, struct visit *visits);          \
	/* The same traits: looks there, and calls add_found_waiting() for what it finds. */     \
	INLINE void name##_visit(const struct visit *visit, struct visit *other);                \
	/* FOLLOWS_SWITCHES: before prev's work is parked, and after next's has been resumed. */ \
	INLINE void name##_switch_out(struct cpu_state *cpu, const struct task_switch *change);  \
	INLINE void name##_switch_in(struct cpu_state *cpu, const struct task_switch *change);

/* A class leaves undefined the callbacks that its traits rule out, and they are never called. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-internal"
#pragma clang diagnostic ignored "-Wundefined-inline"
WORK_CLASSES(DECLARE_CALLBACKS)
#pragma clang diagnostic pop

INLINE struct visit list_at(enum work_class class, __u32 list, __u64 head)
{
	return (struct visit){ .address = head, .head = head, .class = class, .list = list };
}

#define ASK_IF_RUNNING(constant, name, traits, description)              \
	|| (((traits)&HAS_OWN_THREADS) && is_traced(CLASS_##constant) && \
	    name##_is_running(task, entry))

/* Whether a task is in the middle of an atom of a traced class, by the kernel's own records. */
INLINE bool find_running_work(struct task_struct *task, struct entry *entry)
{
	*entry = (struct entry){ .level = LEVEL_THREAD, .flags = FRAME_UNTIMED };
	if (!(BPF_CORE_READ(task, flags) & PF_KTHREAD) || !BPF_CORE_READ(task, pid))
		return false;
	return false WORK_CLASSES(ASK_IF_RUNNING);
}

/* Opens a frame for that atom, for a task that has the CPU or is about to get it. */
SLOW_PATH int adopt_work(__u64 task)
{
	struct cpu_state *cpu = this_cpu();
	struct entry entry;
	__u64 slot;

	if (cpu && find_running_work((struct task_struct *)task, &entry) && push(cpu, &slot))
		enter(cpu, slot, &entry, bpf_ktime_get_ns());
	return 0;
}

SLOW_PATH int adopt_current(void)
{
	struct task_struct *task = current_task();
	struct cpu_state *cpu = this_cpu();

	/* An NMI must not touch the map of parked work. */
	if (!cpu || cpu->context.depth || in_nmi(cpu))
		return 0;
	cpu->context.role = read_role(task);
	if (is_recording())
		record_present(0, bpf_ktime_get_ns());
	cpu->context.thread.is_idle = !BPF_CORE_READ(task, pid);
	if (slices_are_traced())
		adopt_slice();
	if (finds_holders()) {
		cpu->last_switch = (struct last_switch){ .ns = bpf_ktime_get_ns(),
							 .tid = BPF_CORE_READ(task, pid) };
		cpu->timer_device = find_timer_device(cpu);
	}
	if ((BPF_CORE_READ(task, flags) & PF_KTHREAD) && BPF_CORE_READ(task, pid)) {
		read_thread(&cpu->context.thread, task);
		remove_parked(cpu->context.thread.pid);
		adopt_work((__u64)task);
	}
	return 0;
}

/* Pushes a frame for an interrupt. The first one adopts, since a CPU hog may never be switched. */
INLINE bool push_interrupt(struct cpu_state *cpu, __u64 *slot)
{
	if_unlikely(cpu->context.role == ROLE_UNKNOWN)
		adopt_current();
	if_unlikely(settings.sampler == SAMPLER_TIMER)
		cpu->sampler.nr_timers = 0;
	return push(cpu, slot);
}
