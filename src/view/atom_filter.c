// SPDX-License-Identifier: GPL-2.0
#include "view/atom_filter.h"

#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/filter.h"

#define CACHED_WORKS 1021

/* Matching globs and making names are slow, and a few works make most of the lines. */
struct cached_work {
	const struct work *work;
	char *name; /* NULL if it does not pass */
};

struct atom_filter {
	const struct scope *scope;
	bool every_cpu;
	struct cached_work works[CACHED_WORKS];
};

struct atom_filter *atom_filter_new(const struct scope *scope)
{
	struct atom_filter *filter = xcalloc(1, sizeof(*filter));

	filter->scope = scope;
	filter->every_cpu = !cpus_count(&scope->cpus);
	return filter;
}

static void forget(struct cached_work *cached)
{
	work_release(cached->work);
	free(cached->name);
}

void atom_filter_free(struct atom_filter *filter)
{
	for (size_t i = 0; filter && i < CACHED_WORKS; i++)
		forget(&filter->works[i]);
	free(filter);
}

const char *atom_filter_pass(struct atom_filter *filter, const struct atom *atom)
{
	const struct work *work = atom->work;
	struct cached_work *cached = &filter->works[(uintptr_t)work % CACHED_WORKS];

	if (!filter->every_cpu && !scope_has_cpu(filter->scope, atom->cpu))
		return NULL;
	if (cached->work != work) {
		char *raw = describe_as_perf(work);

		forget(cached);
		cached->work = work_hold(work);
		cached->name = filter_work(filter->scope, work) ? text_printable(raw) : NULL;
		free(raw);
	}
	return cached->name;
}
