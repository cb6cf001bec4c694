// SPDX-License-Identifier: GPL-2.0
#include "view/folding.h"

#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"

bool folding_repeats(const struct view *view, const struct row *row, enum profile_figure figure)
{
	const struct work_ref *parent = &row->work->parent;

	if (!parent->name || figure == PROFILE_DELAY)
		return false;
	for_each_row(other, &view->interval)
		if (other->work->class == parent->class && !work_is_part(other->work) &&
		    (!other->work->name || !strcmp(other->work->name, parent->name)))
			return true;
	return false;
}

/* Frees the text. */
static void push(struct texts *frames, char *raw)
{
	*APPEND(frames->items, frames->count) = text_visible(*raw ? raw : "(unnamed)");
	free(raw);
}

/* A work goes by its name alone, so that the stacks of two runs can be compared. */
static void push_row(struct texts *frames, const struct row *row, unsigned int by)
{
	const struct work *work = row->work;

	if (work_is_part(work)) {
		push(frames, xstrdup(class_name(work->parent.class)));
		push(frames, xstrdup(work->parent.name));
	}
	push(frames, xstrdup(class_name(work->class)));
	push(frames, xstrdup(work->name) ?: describe_work(work));
	if (row->cpu != ALL_CPUS)
		push(frames, xasprintf("CPU %d", row->cpu));
	for_each_key(key, by & BY_BLAME) {
		char *value = describe_value(work, key);

		push(frames, xasprintf("%s %s", key->name, value ?: "-"));
		free(value);
	}
}

static void push_entry(struct texts *frames, const struct profile_entry *entry)
{
	char *holder = describe_source(&entry->holder);
	size_t first;
	int length;

	if (holder || !entry->stack || !*entry->stack)
		push(frames, holder ?: xstrdup("(not known)"));
	first = frames->count;
	for_each_frame(frame, length, entry->stack)
		push(frames, xasprintf("%.*s", length, frame));
	for (size_t last = frames->count - 1; first < last; first++, last--) {
		char *inner = frames->items[first];

		frames->items[first] = frames->items[last];
		frames->items[last] = inner;
	}
}

void folding_walk(const struct view *view, enum profile_figure figure, folded_fn *callback,
		  void *context)
{
	for (size_t i = 0; i < view->nr_lines; i++) {
		const struct row *row = view->lines[i].row;
		struct texts frames = { 0 };
		size_t of_row;

		if (!profile_width_ns(row->profile, figure) || folding_repeats(view, row, figure))
			continue;
		push_row(&frames, row, view->interval.scope.by);
		of_row = frames.count;
		for_each_entry(entry, row->profile, figure) {
			push_entry(&frames, entry);
			if (entry->ns)
				callback(&frames, entry->ns, context);
			while (frames.count > of_row)
				free(frames.items[--frames.count]);
		}
		texts_free(&frames);
	}
}
