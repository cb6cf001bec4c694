// SPDX-License-Identifier: GPL-2.0
#include "model/scope.h"

#include <stdlib.h>

#include "util/base.h"

void texts_add(struct texts *texts, const char *text)
{
	*APPEND(texts->items, texts->count) = xstrdup(text);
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

void scope_copy(struct scope *to, const struct scope *from)
{
	scope_free(to);
	to->classes = from->classes;
	to->by = from->by;
	to->delay = from->delay;
	to->cpus = from->cpus;
	to->names = texts_copy(&from->names);
	for (size_t i = 0; i < from->nr_pids; i++)
		*APPEND(to->pids, to->nr_pids) = from->pids[i];
	to->cgroup = xstrdup(from->cgroup);
	to->counters = texts_copy(&from->counters);
}

void scope_free(struct scope *scope)
{
	texts_free(&scope->names);
	texts_free(&scope->counters);
	free(scope->pids);
	free(scope->cgroup);
	*scope = (struct scope){ 0 };
}
