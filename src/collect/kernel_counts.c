// SPDX-License-Identifier: GPL-2.0
#include "collect/kernel_counts.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"

#define ACPI_INTERRUPTS "/sys/firmware/acpi/interrupts"

/* The columns of /proc/net/softnet_stat, which has a line for each online CPU. */
enum {
	COLUMN_DROPPED = 1,
	COLUMN_SQUEEZED = 2,
	COLUMN_CPU = 12,
};

/* The kernel's counters have 32 bits, and wrap. */
static uint32_t advance(uint64_t *last, uint64_t now)
{
	uint32_t gained = now - *last;

	*last = now;
	return gained;
}

static void read_softnet_line(const char *line, struct counts *last, struct counts *gained)
{
	static const int columns[NR_SOFTNET_COUNTERS] = {
		[SOFTNET_SQUEEZED] = COLUMN_SQUEEZED, [SOFTNET_DROPPED] = COLUMN_DROPPED
	};
	uint64_t values[COLUMN_CPU + 1];
	int cpu;

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		char *end;

		values[i] = strtoull(line, &end, 16);
		if (end == line)
			return;
		line = end;
	}
	cpu = (int)values[COLUMN_CPU];
	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++) {
		size_t nr_known = last[counter].length;
		uint32_t more = advance(counts_at(&last[counter], cpu), values[columns[counter]]);

		/* A CPU that is seen for the first time has nothing to be compared with. */
		*counts_at(&gained[counter], cpu) = last[counter].length == nr_known ? more : 0;
	}
}

static void read_softnet(struct kernel_counts *last, struct interval *interval)
{
	FILE *file = fopen("/proc/net/softnet_stat", "re");
	char line[512];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file))
		read_softnet_line(line, last->softnet, interval->softnet);
	fclose(file);
}

static uint64_t read_acpi_count(const char *name)
{
	char *path = xasprintf(ACPI_INTERRUPTS "/%s", name), line[64] = "";
	FILE *file = fopen(path, "re");
	bool has_line = file && fgets(line, sizeof(line), file);

	if (file)
		fclose(file);
	free(path);
	return has_line ? strtoull(line, NULL, 10) : 0;
}

/* There are up to hundreds of files, and each asks the hardware, so their sum is read first. */
static void read_gpes(struct kernel_counts *last, struct interval *interval)
{
	DIR *directory = advance(&last->all_gpes, read_acpi_count("gpe_all"))
				 ? opendir(ACPI_INTERRUPTS)
				 : NULL;

	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		const char *name = entry->d_name;
		uint64_t *before, now;
		int gpe;

		if (strncmp(name, "gpe", strlen("gpe")) != 0 || !strcmp(name, "gpe_all"))
			continue;
		gpe = (int)strtol(name + strlen("gpe"), NULL, 16);
		before = counts_at(&last->gpes, gpe);
		now = read_acpi_count(name);
		/* Root can write a lower count to the file. */
		if (now > *before)
			*counts_at(&interval->gpes, gpe) = now - *before;
		*before = now;
	}
	closedir(directory);
}

void kernel_counts_read(struct kernel_counts *last, struct interval *interval, unsigned int classes)
{
	if (classes & CLASS_BIT(CLASS_SOFTIRQ))
		read_softnet(last, interval);
	if (classes & CLASS_BIT(CLASS_IRQ))
		read_gpes(last, interval);
}

void kernel_counts_free(struct kernel_counts *last)
{
	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++)
		counts_free(&last->softnet[counter]);
	counts_free(&last->gpes);
}
