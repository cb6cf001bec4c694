// SPDX-License-Identifier: GPL-2.0
#include "model/excerpt.h"

#include <stdlib.h>

#include "util/base.h"

static int compare_slices(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->start_ns, b->start_ns) ?:
	       COMPARE(b->is_task, a->is_task) ?: COMPARE(b->end_ns, a->end_ns) ?:
	       COMPARE(a->entered_ns, b->entered_ns) ?: COMPARE(a->is_part, b->is_part);
}

/* The innermost open slice that can hold this one. A work that ends too early is cut short. */
static int find_parent(struct slice *slices, int open, const struct slice *slice)
{
	for (; open != NO_PARENT; open = slices[open].parent) {
		struct slice *outer = &slices[open];

		if (outer->cpu != slice->cpu || outer->end_ns <= slice->start_ns)
			continue;
		if (!slice->is_task && (outer->is_task || outer->end_ns >= slice->end_ns))
			break;
		outer->end_ns = slice->start_ns;
	}
	return open;
}

size_t slices_nest(struct slice *slices, size_t count)
{
	int kept = 0;

	if (count)
		qsort(slices, count, sizeof(*slices), compare_slices);
	for (size_t i = 0; i < count; i++) {
		struct slice slice = slices[i];

		if (slice.start_ns >= slice.end_ns)
			continue;
		slice.parent = find_parent(slices, kept - 1, &slice);
		if (slice.parent != NO_PARENT)
			slice.end_ns = MIN(slice.end_ns, slices[slice.parent].end_ns);
		slices[kept++] = slice;
	}
	return kept;
}

void excerpt_add(struct excerpt *excerpt, const struct slice *slice)
{
	struct slice *copy = APPEND(excerpt->slices, excerpt->nr_slices);

	*copy = *slice;
	copy->who.work.name = xstrdup(slice->who.work.name);
}

void excerpt_clear(struct excerpt *excerpt)
{
	while (excerpt->nr_slices)
		free((char *)excerpt->slices[--excerpt->nr_slices].who.work.name);
	free(excerpt->slices);
	excerpt->slices = NULL;
}

void excerpt_free(struct excerpt *excerpt)
{
	if (excerpt)
		excerpt_clear(excerpt);
	free(excerpt);
}
