/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own accounts of how each CPU's time was spent. They move in steps of 10 ms. */
#pragma once

#include <stddef.h>

#include "model/cpus.h"

struct cpu_time {
	uint64_t user_ns;   /* includes niced tasks and guests */
	uint64_t system_ns; /* includes interrupts and softirqs */
	uint64_t idle_ns;   /* includes waiting for I/O */
	uint64_t steal_ns;  /* the CPU had work to do, but the hypervisor ran something else */
};

/* A zeroed one is unknown. */
struct cpu_times {
	struct cpu_time *of_cpu; /* indexed by CPU; zeroed for one that was offline */
	size_t nr_cpus;
};

uint64_t cpu_time_total_ns(const struct cpu_time *time);

/* The entry of this CPU, which is added if it is not there. That moves the other entries. */
struct cpu_time *cpu_times_at(struct cpu_times *times, int cpu);

/* A zeroed entry if this CPU, which may be negative, has none. */
struct cpu_time cpu_times_of(const struct cpu_times *times, int cpu);

/* The sum over these CPUs. An empty set means all. */
struct cpu_time cpu_times_sum(const struct cpu_times *times, const struct cpu_set *cpus);

void cpu_times_add(struct cpu_times *sum, const struct cpu_times *times);
void cpu_times_free(struct cpu_times *times);
