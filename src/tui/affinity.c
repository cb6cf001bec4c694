// SPDX-License-Identifier: GPL-2.0
#include "tui/affinity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

static char *read_line(const char *folder, int irq, const char *name)
{
	char *path = xasprintf("%s/%d/%s", folder, irq, name), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t size;

	free(path);
	if (!file)
		return NULL;
	if (getline(&line, &size, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
	} else {
		free(line);
		line = NULL;
	}
	fclose(file);
	return line;
}

/* An x86 vector's number may equal an unrelated IRQ's, so the handler's name must match too. */
static bool has_line(const struct work *work)
{
	char *handlers;
	bool found;

	if ((work->class != CLASS_IRQ && work->class != CLASS_IRQ_THREAD) || !work->name)
		return false;
	handlers = read_line("/sys/kernel/irq", work->number, "actions");
	found = handlers && strstr(handlers, work->name);
	free(handlers);
	return found;
}

char *affinity_describe(const struct work *work)
{
	char *text, *effective;

	if (!has_line(work))
		return NULL;
	text = read_line("/proc/irq", work->number, "smp_affinity_list");
	effective = read_line("/proc/irq", work->number, "effective_affinity_list");
	if (text && effective)
		text_append(&text, ", in effect %s", effective);
	free(effective);
	return text;
}
