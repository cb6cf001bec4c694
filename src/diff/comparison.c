// SPDX-License-Identifier: GPL-2.0
#include "diff/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "util/base.h"

/* Numbers move between boots, and a function may move into a module between kernels. */
static const struct work *lasting_identity(const struct work *work)
{
	struct work pattern = *work;
	struct blame *blame = &pattern.blame;

	pattern.number = NO_NUMBER;
	pattern.module = NULL;
	blame->task.pid = blame->source.task.pid = 0;
	blame->cgroup = (struct cgroup){ .path = blame->cgroup.path };
	blame->source_cgroup = (struct cgroup){ .path = blame->source_cgroup.path };
	return work_intern(&pattern);
}

void comparison_set(struct comparison *comparison, enum side side, const struct interval *run,
		    const struct scope *scope)
{
	struct interval renamed = { 0 };
	struct scope nameless = *scope;
	struct view chosen;

	/* Rows are chosen first, while -n can still see their numbers. */
	view_build(&chosen, run, scope, NULL);
	interval_copy_header(&renamed, &chosen.interval);
	for_each_row(row, &chosen.interval) {
		const struct work *work = lasting_identity(row->work);

		row_add(interval_row(&renamed, work, row->cpu), row);
		work_release(work);
	}
	nameless.names.count = 0;
	view_build(&comparison->views[side], &renamed, &nameless, NULL);
	scope_copy(&comparison->views[side].interval.scope, scope);
	interval_free(&renamed);
	view_free(&chosen);
}

enum side pair_side(const struct pair *pair)
{
	return pair->rows[AFTER] ? AFTER : BEFORE;
}

struct line pair_line(const struct pair *pair, enum side side)
{
	static const struct work no_work = { .number = NO_NUMBER };
	static const struct row no_row = { .work = &no_work };
	const struct row *row = pair->rows[side] ? pair->rows[side] : &no_row;

	return (struct line){ .kind = LINE_ROOT, .row = row, .cpu_ns = row->cpu_ns };
}

const char *pair_fate(const struct pair *pair)
{
	if (!pair->rows[BEFORE])
		return "new";
	return pair->rows[AFTER] ? NULL : "gone";
}

long double pair_number(const struct comparison *comparison, const struct pair *pair,
			enum side side, const struct column *column)
{
	struct line line = pair_line(pair, side);

	return column_number(column, &comparison->views[side], &line);
}

static void add_pair(struct comparison *comparison, const struct row *before,
		     const struct row *after, const struct order *order)
{
	struct pair *pair = APPEND(comparison->pairs, comparison->nr_pairs);

	*pair = (struct pair){ .rows = { before, after }, .rank = comparison->nr_pairs };
	for (size_t i = 0; i < order->nr_keys; i++) {
		const struct sort_key *key = &order->keys[i];
		long double change = fabsl(pair_number(comparison, pair, AFTER, &key->column) -
					   pair_number(comparison, pair, BEFORE, &key->column));

		pair->changes[i] = key->reversed ? -change : change;
		if (isnan(change))
			pair->changes[i] = -INFINITY;
	}
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	for (size_t i = 0; i < MAX_SORT_KEYS; i++)
		if (a->changes[i] != b->changes[i])
			return a->changes[i] > b->changes[i] ? -1 : 1;
	return COMPARE(a->rank, b->rank);
}

void comparison_match(struct comparison *comparison, const struct order *order)
{
	for (enum side side = 0; side < NR_SIDES; side++) {
		const struct view *view = &comparison->views[side];
		const struct interval *other = &comparison->views[!side].interval;

		for (size_t i = 0; i < view->nr_lines; i++) {
			const struct row *row = view->lines[i].row;
			const struct row *twin = interval_find(other, row->work, row->cpu);

			if (view->lines[i].kind == LINE_OWN)
				continue;
			if (side == BEFORE)
				add_pair(comparison, row, twin, order);
			else if (!twin)
				add_pair(comparison, NULL, row, order);
		}
	}
	if (comparison->nr_pairs)
		qsort(comparison->pairs, comparison->nr_pairs, sizeof(struct pair), compare_pairs);
}

void comparison_free(struct comparison *comparison)
{
	view_free(&comparison->views[BEFORE]);
	view_free(&comparison->views[AFTER]);
	free(comparison->pairs);
}
