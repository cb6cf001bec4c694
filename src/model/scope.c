// SPDX-License-Identifier: GPL-2.0
#include "model/scope.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

const char *task_unit_name(size_t index)
{
	static const char *const names[NR_TASK_UNITS - TASKS_COMM] = { "comm", "pid", "tid" };

	return index < ARRAY_SIZE(names) ? names[index] : NULL;
}

void texts_add(struct texts *texts, const char *text)
{
	*APPEND(texts->items, texts->count) = xstrdup(text);
}

bool texts_has(const struct texts *texts, const char *text)
{
	for (size_t i = 0; i < texts->count; i++)
		if (!strcmp(texts->items[i], text))
			return true;
	return false;
}

void texts_free(struct texts *texts)
{
	for (size_t i = 0; i < texts->count; i++)
		free(texts->items[i]);
	free(texts->items);
	*texts = (struct texts){ 0 };
}

static struct texts texts_copy(const struct texts *from)
{
	struct texts copy = { 0 };

	for (size_t i = 0; i < from->count; i++)
		texts_add(&copy, from->items[i]);
	return copy;
}

bool scope_has_cpu(const struct scope *scope, int cpu)
{
	return cpu == ALL_CPUS || cpus_has(&scope->cpus, cpu) || cpus_next(&scope->cpus, 0) < 0;
}

void scope_copy(struct scope *to, const struct scope *from)
{
	struct scope copy = *from;

	copy.names = texts_copy(&from->names);
	copy.pids = NULL;
	copy.nr_pids = 0;
	for (size_t i = 0; i < from->nr_pids; i++)
		*APPEND(copy.pids, copy.nr_pids) = from->pids[i];
	copy.cgroup = xstrdup(from->cgroup);
	copy.counters = texts_copy(&from->counters);
	scope_free(to);
	*to = copy;
}

void scope_free(struct scope *scope)
{
	texts_free(&scope->names);
	texts_free(&scope->counters);
	free(scope->pids);
	free(scope->cgroup);
	*scope = (struct scope){ 0 };
}
