// SPDX-License-Identifier: GPL-2.0
#include "view/describe.h"

#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/label.h"

char *describe_keys(const struct row *row, unsigned int by)
{
	char *text = xstrdup("");

	if (work_is_part(row->work))
		text_append(&text, " in %s", row->work->parent.name);
	if (row->cpu != ALL_CPUS)
		text_append(&text, ", CPU %d", row->cpu);
	for (size_t i = 0; by_name(i); i++) {
		char *label = by & BY_BLAME & 1U << i ? label_blame(row->work, 1U << i) : NULL;

		if (label)
			text_append(&text, ", %s %s", by_name(i), label);
		free(label);
	}
	return text;
}

char *describe_filters(const struct scope *scope)
{
	char *cpus = cpus_format(&scope->cpus), *text = xstrdup("");

	if (*cpus)
		text_append(&text, " -C %s", cpus);
	for (size_t i = 0; i < scope->names.count; i++)
		text_append(&text, " -n '%s'", scope->names.items[i]);
	for (size_t i = 0; i < scope->nr_pids; i++)
		text_append(&text, i ? ",%d" : " -p %d", scope->pids[i]);
	if (scope->cgroup)
		text_append(&text, " --cgroup %s", scope->cgroup);
	free(cpus);
	return text;
}
