// SPDX-License-Identifier: GPL-2.0
#include "model/cpus.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

void cpus_add(struct cpu_set *set, int cpu)
{
	set->words[cpu / 64] |= 1ULL << (cpu % 64);
}

bool cpus_has(const struct cpu_set *set, int cpu)
{
	return cpu >= 0 && cpu < MAX_CPUS && (set->words[cpu / 64] >> (cpu % 64) & 1);
}

int cpus_count(const struct cpu_set *set)
{
	int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		count += set->words[i] ? __builtin_popcountll(set->words[i]) : 0;
	return count;
}

void cpus_unite(struct cpu_set *set, const struct cpu_set *more)
{
	for (size_t i = 0; i < ARRAY_SIZE(set->words); i++)
		set->words[i] |= more->words[i];
}

int cpus_next(const struct cpu_set *set, int cpu)
{
	for (; cpu < MAX_CPUS; cpu = (cpu / 64 + 1) * 64) {
		uint64_t rest = set->words[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return -1;
}

/* Reads a CPU's number and the spaces around it. */
static int parse_cpu(const char **text)
{
	unsigned long cpu;
	char *end;

	*text += strspn(*text, SPACES);
	if (!isdigit((unsigned char)**text))
		return -EINVAL;
	cpu = strtoul(*text, &end, 10);
	*text = end + strspn(end, SPACES);
	return cpu < MAX_CPUS ? (int)cpu : -ERANGE;
}

int cpus_parse(struct cpu_set *set, const char *list)
{
	do {
		int first = parse_cpu(&list);
		int last = first;

		if (first >= 0 && *list == '-') {
			list++;
			last = parse_cpu(&list);
		}
		if (last < 0)
			return last;
		if (last < first)
			return -EINVAL;
		while (first <= last)
			cpus_add(set, first++);
		if (*list == ',')
			list += 1 + strspn(list + 1, SPACES);
	} while (*list);
	return 0;
}

char *cpus_format(const struct cpu_set *set)
{
	char *list = xcalloc(cpus_count(set) + 1, sizeof("8191,"));
	char *at = list;

	for (int cpu = cpus_next(set, 0); cpu >= 0; cpu = cpus_next(set, cpu + 1)) {
		int first = cpu;

		while (cpus_has(set, cpu + 1))
			cpu++;
		at += sprintf(at, at == list ? "%d" : ",%d", first);
		if (cpu > first)
			at += sprintf(at, "-%d", cpu);
	}
	return list;
}
