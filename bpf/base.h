/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every part of the kernel side needs: the settings, this CPU's state, and hashing.
 *
 * The usual path through a hook is INLINE. Everything else is in SLOW_PATH functions. Those are
 * global, so the verifier checks each once and not at every call. Linux 5.10 lets a global function
 * take only numbers, which is why they look up this CPU's state again.
 *
 * The verifier follows every turn of a loop and every mix of branches, and that is most of the time
 * that kworkbpf takes to start. So the body of a loop is a SLOW_PATH function too.
 */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "bpf/shared.h"

#define INLINE static __always_inline
#define SLOW_PATH __noinline

/* libbpf has these from version 1.6. */
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* Like "if (unlikely())", which in clang 14 does not move the statement off the straight path. */
#define if_unlikely(condition)    \
	if (likely(!(condition))) \
		asm volatile(""); \
	else

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL

#define ONCE(lvalue) (*(volatile typeof(lvalue) *)&(lvalue))

/* The collector sets max_entries where it is 1 here. */
#define MAP(kind, name, key_type, value_type, entries, flags) \
	struct {                                              \
		__uint(type, BPF_MAP_TYPE_##kind);            \
		__uint(max_entries, entries);                 \
		__uint(map_flags, flags);                     \
		__uint(key_size, sizeof(key_type));           \
		__uint(value_size, sizeof(value_type));       \
	} name SEC(".maps")

char LICENSE[] SEC("license") = "GPL";

const volatile struct settings settings;

MAP(ARRAY, cpus, __u32, struct cpu_state, 1, BPF_F_MMAPABLE);

/* When the hooks were attached. Nothing is known of the time before. */
__u64 tracing_since_ns;

INLINE void *element(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

INLINE struct cpu_state *this_cpu(void)
{
	return element(&cpus, bpf_get_smp_processor_id());
}

/* One BPF object serves both architectures, so this is known only at load time. */
INLINE bool is_arm64(void)
{
	struct task_struct *task = NULL;

	return bpf_core_field_exists(task->thread_info.preempt_count);
}

INLINE struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

/* The mask is for the verifier, and the barrier keeps the compiler from dropping it. */
INLINE __u64 bounded(__u64 index, __u64 power_of_two)
{
	barrier_var(index);
	return index & (power_of_two - 1);
}

INLINE struct frame *frame_at(struct cpu_state *cpu, __u64 slot)
{
	struct cpu_state *shifted;

	if (__builtin_constant_p(slot))
		return &cpu->frames[slot % NR_FRAMES];
	shifted = (void *)cpu + bounded(slot, NR_FRAMES) * sizeof(struct frame);
	barrier_var(shifted); /* or the compiler works it out again at each use */
	return shifted->frames;
}

/* The innermost atom under way, if any. */
INLINE struct frame *top_frame(struct cpu_state *cpu)
{
	__u64 depth = cpu->context.depth;

	return depth ? frame_at(cpu, depth - 1) : NULL;
}

INLINE bool is_shown(enum work_class class)
{
	return settings.shown & CLASS_BIT(class);
}

INLINE bool is_traced(enum work_class class)
{
	return settings.traced & CLASS_BIT(class);
}

INLINE bool is_delayed(enum work_class class)
{
	return settings.delayed & CLASS_BIT(class);
}

INLINE bool finds_holders(void)
{
	return settings.history_length;
}

INLINE bool makes_profiles(void)
{
	return settings.nr_stack_slots;
}

INLINE bool is_recording(void)
{
	return settings.log_length;
}

INLINE bool is_split(enum work_class class)
{
	return settings.split & CLASS_BIT(class);
}

#define BIT_IF_IT_HAS(constant, name, traits, description) \
	| ((traits)&trait ? CLASS_BIT(CLASS_##constant) : 0)

/* The CLASS_BIT()s of the classes that have a trait. The compiler makes it a constant. */
INLINE __u32 classes_with(__u32 trait)
{
	return 0 WORK_CLASSES(BIT_IF_IT_HAS);
}

INLINE bool class_has(enum work_class class, __u32 trait)
{
	return classes_with(trait) & CLASS_BIT(class);
}

/* Unlike kernel threads, these come and go by the thousand, and need every context switch. */
INLINE __u32 classes_of_user_tasks(void)
{
	return classes_with(IS_TASK) & ~classes_with(IS_KERNEL_WORK);
}

INLINE bool user_tasks_are_traced(void)
{
	return settings.traced & classes_of_user_tasks();
}

INLINE bool is_user_task(enum work_class class)
{
	return classes_of_user_tasks() & CLASS_BIT(class);
}

/* The verifier forbids arithmetic on a pointer, but not on one read back from a map. */
INLINE __u64 address_of(const void *pointer, __u64 *scratch)
{
	ONCE(*scratch) = (__u64)pointer;
	return ONCE(*scratch);
}

/* The address of a field, in a kernel object whose address is a number. */
#define FIELD_AT(address, type, field) ((__u64)(address) + bpf_core_field_offset(type, field))

INLINE __u64 mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

/* The barrier keeps CO-RE from taking a load of one word for a load of the whole array. */
INLINE const __u64 *words_of(const char *array)
{
	barrier_var(array);
	return (const __u64 *)array;
}

/* Hashes an array of 16 characters that may be loaded directly. */
INLINE __u64 mix_name(__u64 hash, const char *name)
{
	const __u64 *words = words_of(name);

	return mix(mix(hash, words[0]), words[1]);
}

INLINE __u64 hash_stack(const __u64 *stack)
{
	__u64 hash = 0;

	for (int i = 0; i < STACK_FRAMES; i++)
		hash = hash * GOLDEN_RATIO + stack[i];
	return hash;
}

INLINE __u64 earlier(__u64 a_ns, __u64 b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

INLINE __u64 later(__u64 a_ns, __u64 b_ns)
{
	return a_ns > b_ns ? a_ns : b_ns;
}

INLINE __u64 elapsed(__u64 from_ns, __u64 to_ns)
{
	__s64 ns = (__s64)(to_ns - from_ns);

	/* The clock that BPF reads can step back by a few ns while it is being adjusted. */
	if_unlikely(ns < 0)
		ns = 0;
	return ns;
}

/* The add is atomic because an interrupt may count a fault in the middle of this one. */
#define COUNT_FAULT(cpu, kind) __sync_fetch_and_add(&(cpu)->faults.kind, 1)
