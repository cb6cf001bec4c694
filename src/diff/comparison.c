// SPDX-License-Identifier: GPL-2.0
#include "diff/comparison.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/base.h"
#include "view/cell.h"
#include "view/units.h"

const char *const pair_value_keys[NR_PAIR_VALUES] = { "a", "b", "change" };

void comparison_set(struct comparison *comparison, enum side side, const struct interval *run,
		    const struct scope *scope)
{
	struct interval renamed = { 0 };
	struct scope nameless = *scope;
	struct view chosen;

	/* Rows are chosen first, while -n can still see their numbers. */
	view_build(&chosen, run, scope, NULL);
	interval_add_header(&renamed, &chosen.interval);
	for_each_row(row, &chosen.interval) {
		const struct work *work = work_without_ids(row->work);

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

const struct row *pair_row(const struct pair *pair, enum side side)
{
	static const struct work no_work = { .number = NO_NUMBER };
	static const struct row no_row = { .work = &no_work };

	return pair->rows[side] ?: &no_row;
}

const char *pair_status(const struct pair *pair)
{
	if (!pair->rows[BEFORE])
		return "new";
	return pair->rows[AFTER] ? "both" : "gone";
}

long double pair_number(const struct comparison *comparison, const struct pair *pair,
			enum side side, const struct column *column)
{
	return cell_number(column, &comparison->views[side], pair_row(pair, side));
}

long double pair_value(const struct comparison *comparison, const struct pair *pair,
		       const struct column *column, int index)
{
	if (index < NR_SIDES)
		return pair_number(comparison, pair, index, column);
	return pair_number(comparison, pair, AFTER, column) -
	       pair_number(comparison, pair, BEFORE, column);
}

char *pair_text(const struct comparison *comparison, const struct pair *pair,
		const struct column *column)
{
	enum side side = pair_side(pair);

	return cell_plain(column, &comparison->views[side], pair_row(pair, side));
}

const char *diff_digits(char *buffer, long double number)
{
	if (isnan(number))
		return NULL;
	snprintf(buffer, NUMBER_LEN, number == floorl(number) ? "%.0Lf" : "%.9Lg", number);
	return buffer;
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
