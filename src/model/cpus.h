/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, and their spelling as lists such as "0,2-5". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The most that the kernel can be built for. */
#define MAX_CPUS 8192

/* In place of a CPU's number: the sum of them all. */
#define ALL_CPUS (-1)

struct cpu_set {
	uint64_t words[MAX_CPUS / 64];
};

void cpus_add(struct cpu_set *set, int cpu);
bool cpus_has(const struct cpu_set *set, int cpu);
int cpus_count(const struct cpu_set *set);
void cpus_unite(struct cpu_set *set, const struct cpu_set *more);

/* The first CPU of the set that is not below this one, or -1. */
int cpus_next(const struct cpu_set *set, int cpu);

/* Adds a list to the set. Gives -EINVAL if it is not one, and -ERANGE past MAX_CPUS. */
int cpus_parse(struct cpu_set *set, const char *list);

/* The list, to be freed by the caller. */
char *cpus_format(const struct cpu_set *set);
