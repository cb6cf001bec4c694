/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every part of the kernel side needs: the settings, this CPU's state, and hashing.
 *
 * Hot paths are inlined. Rare ones are RARE: global functions, which the verifier checks once
 * rather than at each call, and which therefore take only numbers and look up the rest.
 */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "bpf/shared.h"

#define HOT static __always_inline
#define RARE __noinline

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* Keeps its statement out of the straight path, which unlikely() does not in clang 14. */
#define if_seldom(condition)      \
	if (likely(!(condition))) \
		asm volatile(""); \
	else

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

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1);
} ring SEC(".maps");

HOT void *element(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

HOT struct cpu_state *this_cpu(void)
{
	return element(&cpus, bpf_get_smp_processor_id());
}

/* The mask is for the verifier, and the barrier keeps the compiler from dropping it. */
HOT __u64 bounded(__u64 index, __u64 power_of_two)
{
	barrier_var(index);
	return index & (power_of_two - 1);
}

HOT struct frame *frame_at(struct cpu_state *cpu, __u64 slot)
{
	struct cpu_state *shifted = (void *)cpu + bounded(slot, NR_FRAMES) * sizeof(struct frame);

	barrier_var(shifted); /* or the compiler works it out again at each use */
	return shifted->frames;
}

/* The innermost atom under way, if any. */
HOT struct frame *top_frame(struct cpu_state *cpu)
{
	__u64 depth = cpu->context.depth;

	return depth ? frame_at(cpu, depth - 1) : NULL;
}

/* The locks of maps keep interrupts out, but not NMIs. */
HOT bool maps_are_off_limits(const struct cpu_state *cpu)
{
	return cpu->in_nmi && cpu->in_maps;
}

HOT bool is_shown(enum work_class class)
{
	return settings.shown & CLASS_BIT(class);
}

HOT bool is_traced(enum work_class class)
{
	return settings.traced & CLASS_BIT(class);
}

HOT bool is_delayed(enum work_class class)
{
	return settings.delayed & CLASS_BIT(class);
}

HOT bool is_split(enum work_class class)
{
	return settings.split & CLASS_BIT(class);
}

/* The verifier forbids arithmetic on a pointer, but not on one read back from a map. */
HOT __u64 number_of(const void *pointer, __u64 *scratch)
{
	ONCE(*scratch) = (__u64)pointer;
	return ONCE(*scratch);
}

HOT __u64 mix(__u64 hash, __u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 32;
}

/* The barrier keeps CO-RE from taking a load of one word for a load of the whole array. */
HOT const __u64 *words_of(const char *array)
{
	barrier_var(array);
	return (const __u64 *)array;
}

/* Hashes an array of 16 characters that may be loaded directly. */
HOT __u64 mix_name(__u64 hash, const char *name)
{
	const __u64 *words = words_of(name);

	return mix(mix(hash, words[0]), words[1]);
}

HOT __u64 elapsed(__u64 from_ns, __u64 to_ns)
{
	__s64 ns = (__s64)(to_ns - from_ns);

	/* The clock that BPF reads can step back by a few ns while it is being adjusted. */
	if_seldom(ns < 0)
		ns = 0;
	return ns;
}

/* Several levels of a CPU may count a fault at once. */
#define COUNT_FAULT(cpu, kind) __sync_fetch_and_add(&(cpu)->faults.kind, 1)

#define CLASS_TEST(constant, name, traits, description) \
	|| (class == CLASS_##constant && ((traits)&trait))

HOT bool class_can(enum work_class class, __u32 trait)
{
	return false WORK_CLASSES(CLASS_TEST);
}
