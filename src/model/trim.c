// SPDX-License-Identifier: GPL-2.0
#include "model/trim.h"

#include <stdlib.h>

#include "model/heavy.h"
#include "util/base.h"

struct candidate {
	struct row *row;
	unsigned int priority;
};

static bool is_whole_work(const struct work *work)
{
	const struct work *whole = work_under(work, 0);
	bool same = whole == work;

	work_release(whole);
	return same && !class_has(work->class, IS_TASK);
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(b->priority, a->priority) ?: COMPARE(b->row->cpu_ns, a->row->cpu_ns);
}

/* The rows, in the order in which they are kept. */
static struct candidate *rank_rows(struct interval *interval, const struct scope *scope,
				   work_filter *filter)
{
	struct candidate *candidates = xcalloc(interval->nr_rows, sizeof(*candidates));
	struct class_times times = class_times_of(interval);
	struct interval works = { 0 }; /* each over all its CPUs */

	for_each_row(row, interval)
		interval_row(&works, row->work, ALL_CPUS)->cpu_ns += row->cpu_ns;
	for (size_t i = 0; i < interval->nr_rows; i++) {
		struct row *row = &interval->rows[i];
		bool is_wanted = !filter || filter(scope, row->work);
		bool is_heavy = row_is_heavy(interval_find(&works, row->work, ALL_CPUS), &times);

		candidates[i] = (struct candidate){ row, is_wanted << 2 | is_heavy << 1 |
								 is_whole_work(row->work) };
	}
	interval_free(&works);
	qsort(candidates, interval->nr_rows, sizeof(*candidates), compare_candidates);
	return candidates;
}

void interval_trim(struct interval *interval, size_t max_rows, const struct scope *scope,
		   work_filter *filter)
{
	struct candidate *candidates;

	if (interval->nr_rows < 2 * max_rows)
		return;
	candidates = rank_rows(interval, scope, filter);
	for (size_t i = max_rows; i < interval->nr_rows; i++) {
		struct row *row = candidates[i].row;
		const struct work *work = row->work;

		if (work_is_overflow(work))
			continue;
		interval->lost.overflow += row->count;
		row->work = work_overflow(work);
		work_release(work);
	}
	free(candidates);
	interval_join_rows(interval);
}
