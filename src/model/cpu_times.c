// SPDX-License-Identifier: GPL-2.0
#include "model/cpu_times.h"

#include <stdlib.h>

#include "util/base.h"

uint64_t cpu_time_total_ns(const struct cpu_time *time)
{
	return time->user_ns + time->system_ns + time->idle_ns + time->steal_ns;
}

static void add_time(struct cpu_time *sum, const struct cpu_time *time)
{
	sum->user_ns += time->user_ns;
	sum->system_ns += time->system_ns;
	sum->idle_ns += time->idle_ns;
	sum->steal_ns += time->steal_ns;
}

struct cpu_time *cpu_times_at(struct cpu_times *times, int cpu)
{
	while (times->nr_cpus <= (size_t)cpu)
		*APPEND(times->of_cpu, times->nr_cpus) = (struct cpu_time){ 0 };
	return &times->of_cpu[cpu];
}

struct cpu_time cpu_times_of(const struct cpu_times *times, int cpu)
{
	return cpu >= 0 && (size_t)cpu < times->nr_cpus ? times->of_cpu[cpu]
							: (struct cpu_time){ 0 };
}

struct cpu_time cpu_times_sum(const struct cpu_times *times, const struct cpu_set *cpus)
{
	bool all = !cpus_count(cpus);
	struct cpu_time sum = { 0 };

	for (size_t cpu = 0; cpu < times->nr_cpus; cpu++)
		if (all || cpus_has(cpus, (int)cpu))
			add_time(&sum, &times->of_cpu[cpu]);
	return sum;
}

void cpu_times_add(struct cpu_times *sum, const struct cpu_times *times)
{
	for (size_t cpu = 0; cpu < times->nr_cpus; cpu++)
		add_time(cpu_times_at(sum, (int)cpu), &times->of_cpu[cpu]);
}

void cpu_times_free(struct cpu_times *times)
{
	free(times->of_cpu);
	*times = (struct cpu_times){ 0 };
}
