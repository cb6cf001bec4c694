// SPDX-License-Identifier: GPL-2.0
#include "collect/proc_stat.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/base.h"

/* The first numbers of a CPU's line. Those for guests, which follow, are also in USER and NICE. */
enum {
	USER,
	NICE,
	SYSTEM,
	IDLE,
	IOWAIT,
	IRQ,
	SOFTIRQ,
	STEAL,
	NR_FIELDS
};

static struct cpu_time parse_times(char *numbers)
{
	uint64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK), ns[NR_FIELDS];

	for (int i = 0; i < NR_FIELDS; i++)
		ns[i] = strtoull(numbers, &numbers, 10) * tick_ns;
	return (struct cpu_time){ .user_ns = ns[USER] + ns[NICE],
				  .system_ns = ns[SYSTEM] + ns[IRQ] + ns[SOFTIRQ],
				  .idle_ns = ns[IDLE] + ns[IOWAIT],
				  .steal_ns = ns[STEAL] };
}

/* The kernel's idle and iowait times can step back a little, so the highest reading is kept. */
static uint64_t advance(uint64_t *last_ns, uint64_t now_ns)
{
	uint64_t gained_ns = now_ns > *last_ns ? now_ns - *last_ns : 0;

	*last_ns += gained_ns;
	return gained_ns;
}

static void read_cpu(char *line, struct cpu_times *last, struct cpu_times *gained)
{
	unsigned long cpu = strtoul(line, &line, 10);
	struct cpu_time now = parse_times(line), *before;

	if (cpu >= MAX_CPUS)
		return;
	before = cpu_times_at(last, (int)cpu);
	/* A CPU that is seen for the first time has nothing to be compared with. */
	if (!cpu_time_total_ns(before))
		*before = now;
	*cpu_times_at(gained, (int)cpu) = (struct cpu_time){
		.user_ns = advance(&before->user_ns, now.user_ns),
		.system_ns = advance(&before->system_ns, now.system_ns),
		.idle_ns = advance(&before->idle_ns, now.idle_ns),
		.steal_ns = advance(&before->steal_ns, now.steal_ns),
	};
}

struct cpu_times proc_stat_read(struct cpu_times *last)
{
	FILE *file = fopen("/proc/stat", "re");
	struct cpu_times gained = { 0 };
	char line[512];

	if (!file)
		return gained;
	/* The first line, "cpu", is the sum. The very long line of interrupts follows the CPUs. */
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3))
		if (isdigit((unsigned char)line[3]))
			read_cpu(line + 3, last, &gained);
	fclose(file);
	return gained;
}
