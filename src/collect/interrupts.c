// SPDX-License-Identifier: GPL-2.0
#include "collect/interrupts.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"

/* The x86 vectors that have no tracepoint. */
static const char *const untraced_vectors[] = { "HYP", "HRE", "HVS", "PIN", "NPI", "PIW", "PMN" };

static uint64_t sum_counts(const char *counts)
{
	uint64_t sum = 0;

	for (char *end;; counts = end) {
		sum += strtoull(counts, &end, 10);
		if (end == counts)
			return sum;
	}
}

/*
 * Most of these fire a few times in a machine's life, as HYP does under KVM, and then no report is
 * likely to miss one. Those that matter are Hyper-V's tick, and any that fires once a second.
 */
static bool is_worth_telling(const char *vector, const char *counts)
{
	for (size_t i = 0; i < ARRAY_SIZE(untraced_vectors); i++)
		if (!strcmp(vector, untraced_vectors[i]))
			return sum_counts(counts) >
			       (strcmp(vector, "HVS") ? clock_ns(CLOCK_MONOTONIC) / NS_PER_S : 0);
	return false;
}

void interrupts_read(struct interrupts *interrupts)
{
	FILE *file = fopen("/proc/interrupts", "re");
	struct interval found = { 0 };
	char *line = NULL;
	size_t size;

	*interrupts = (struct interrupts){ 0 };
	if (!file)
		return;
	while (getline(&line, &size, file) > 0) {
		char *counts = line + strspn(line, " ");
		const char *name = strsep(&counts, ":");

		if (counts && isdigit((unsigned char)*name))
			interrupts->nr_lines++;
		else if (counts && is_worth_telling(name, counts))
			interval_add_untraced(&found, name);
	}
	memcpy(interrupts->untraced, found.untraced, sizeof(found.untraced));
	free(line);
	fclose(file);
}
