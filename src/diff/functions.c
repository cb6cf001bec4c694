// SPDX-License-Identifier: GPL-2.0
#include "diff/functions.h"

#include <math.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/folding.h"

static char *function_of(const struct profile_entry *entry, enum profile_figure figure)
{
	struct source holder = entry->holder;
	int length, wanted = figure == PROFILE_SLEEP ? 2 : 1;
	char *text;

	holder.task.pid = 0; /* it differs between runs */
	text = describe_source(&holder);
	if (text)
		return text;
	for_each_frame(frame, length, entry->stack)
		if (wanted-- > 0)
			text_append(&text, "%s%.*s", text ? " <- " : "", length, frame);
	return text ?: xstrdup("(not known)");
}

static void add_side(struct function_changes *changes, const struct view *view, enum side side,
		     enum profile_figure figure)
{
	for_each_row(row, &view->interval) {
		if (folding_repeats(view, row, figure))
			continue;
		for_each_entry(entry, row->profile, figure) {
			struct function_change *change = APPEND(changes->all, changes->count);

			*change = (struct function_change){
				.work = work_under(row->work, view->interval.scope.by & BY_SUMS),
				.function = function_of(entry, figure),
			};
			change->percents[side] = view_percent(view, entry->ns);
		}
	}
}

static int compare_identities(const void *left, const void *right)
{
	const struct function_change *a = left, *b = right;

	return strcmp(a->function, b->function) ?:
	       strcmp(a->work->name ?: "", b->work->name ?: "") ?:
	       COMPARE((uintptr_t)a->work, (uintptr_t)b->work);
}

static double size_of(const struct function_change *change)
{
	return fabs(change->percents[AFTER] - change->percents[BEFORE]);
}

static int compare_sizes(const void *left, const void *right)
{
	return COMPARE(size_of(right), size_of(left)) ?: compare_identities(left, right);
}

static void free_change(struct function_change *change)
{
	work_release(change->work);
	free(change->function);
}

static void join_equals(struct function_changes *changes)
{
	size_t kept = 0;

	qsort(changes->all, changes->count, sizeof(*changes->all), compare_identities);
	for (size_t i = 0; i < changes->count; i++) {
		struct function_change *change = &changes->all[i];

		if (!kept || compare_identities(&changes->all[kept - 1], change)) {
			changes->all[kept++] = *change;
			continue;
		}
		for (enum side side = 0; side < NR_SIDES; side++)
			changes->all[kept - 1].percents[side] += change->percents[side];
		free_change(change);
	}
	changes->count = kept;
}

struct function_changes function_changes(const struct comparison *comparison,
					 enum profile_figure figure)
{
	const double rounding = 1e-9;
	struct function_changes changes = { 0 };

	if (!comparison->views[BEFORE].interval.scope.sampling.on ||
	    !comparison->views[AFTER].interval.scope.sampling.on)
		return changes;
	for (enum side side = 0; side < NR_SIDES; side++)
		add_side(&changes, &comparison->views[side], side, figure);
	if (!changes.all)
		return changes;
	join_equals(&changes);
	qsort(changes.all, changes.count, sizeof(*changes.all), compare_sizes);
	while (changes.count && size_of(&changes.all[changes.count - 1]) < rounding)
		free_change(&changes.all[--changes.count]);
	return changes;
}

void function_changes_free(struct function_changes *changes)
{
	while (changes->count)
		free_change(&changes->all[--changes->count]);
	free(changes->all);
}
