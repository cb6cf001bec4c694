// SPDX-License-Identifier: GPL-2.0
#include "view/limit.h"

#include <stdlib.h>

#include "util/base.h"

/* Rows that are left out, and that will be one line. */
struct rest {
	struct row sum;
	size_t nr_rows;
	enum work_class class;
	bool is_mixed;
	bool has_whole_works;
};

static void add_line(struct limited_view *limited, const struct row *row, bool nested)
{
	struct view *view = &limited->view;

	*APPEND(view->lines, view->nr_lines) = (struct line){ .row = row, .nested = nested };
}

/* Parts are inside the whole works' time, so they are summed only where there are no others. */
static void add_to_rest(struct rest *rest, const struct row *row)
{
	bool is_whole = !work_is_part(row->work);

	if (!rest->nr_rows++ || (is_whole && !rest->has_whole_works)) {
		row_free(&rest->sum);
		*rest = (struct rest){ .nr_rows = rest->nr_rows,
				       .class = row->work->class,
				       .has_whole_works = is_whole };
	}
	if (is_whole != rest->has_whole_works)
		return;
	rest->is_mixed |= row->work->class != rest->class;
	row_add(&rest->sum, row);
}

/* The line's row is filled in by link_rests(), since adding another rest moves this one. */
static void end_rest(struct limited_view *limited, struct rest *rest, bool nested)
{
	struct work pattern = { .class = rest->class,
				.number = NO_NUMBER,
				.other = true,
				.has_many_classes = rest->is_mixed };
	char *name;

	if (!rest->nr_rows)
		return;
	pattern.name = name = xasprintf("(%zu more)", rest->nr_rows);
	rest->sum.work = work_intern(&pattern);
	rest->sum.cpu = ALL_CPUS;
	*APPEND(limited->rests.rows, limited->rests.nr_rows) = rest->sum;
	add_line(limited, NULL, nested);
	free(name);
}

static void link_rests(struct limited_view *limited)
{
	struct row *next = limited->rests.rows;

	for (size_t i = 0; i < limited->view.nr_lines; i++)
		if (!limited->view.lines[i].row)
			limited->view.lines[i].row = next++;
}

/* Where the parts of the line at this index end, and whether it or any of them is kept. */
static size_t family_end(const struct view *view, size_t at, size_t max_rows, bool *is_kept)
{
	*is_kept = false;
	do
		*is_kept |= view->lines[at].rank < max_rows;
	while (++at < view->nr_lines && view->lines[at].nested);
	return at;
}

static void limit_for_people(struct limited_view *limited, const struct view *whole,
			     size_t max_rows)
{
	struct rest roots = { 0 };

	for (size_t first = 0, end; first < whole->nr_lines; first = end) {
		struct rest parts = { 0 };
		bool is_kept;

		end = family_end(whole, first, max_rows, &is_kept);
		for (size_t i = first; i < end; i++) {
			const struct line *line = &whole->lines[i];

			if (!is_kept)
				add_to_rest(&roots, line->row);
			else if (i == first || line->rank < max_rows)
				add_line(limited, line->row, line->nested);
			else
				add_to_rest(&parts, line->row);
		}
		end_rest(limited, &parts, true);
	}
	end_rest(limited, &roots, false);
	link_rests(limited);
}

static void add_to_other(struct interval *rests, const struct row *row)
{
	const struct work *near = work_overflow(row->work), *last = work_overflow(near);

	row_add(interval_row(rests, last, row->cpu), row);
	work_release(near);
	work_release(last);
}

static void limit_for_programs(struct limited_view *limited, const struct view *whole,
			       size_t max_rows)
{
	for (size_t first = 0, end; first < whole->nr_lines; first = end) {
		bool is_kept;

		end = family_end(whole, first, max_rows, &is_kept);
		for (size_t i = first; i < end; i++) {
			const struct line *line = &whole->lines[i];

			if (is_kept && (i == first || line->rank < max_rows) &&
			    !line->row->work->other)
				add_line(limited, line->row, line->nested);
			else
				add_to_other(&limited->rests, line->row);
		}
	}
	for_each_row(row, &limited->rests)
		add_line(limited, row, false);
}

void view_limit(struct limited_view *limited, const struct view *whole, size_t max_rows,
		bool for_programs)
{
	*limited = (struct limited_view){ .view = *whole };
	limited->view.lines = NULL;
	limited->view.nr_lines = 0;
	if (for_programs && max_rows < whole->nr_lines)
		limit_for_programs(limited, whole, max_rows);
	else
		limit_for_people(limited, whole, max_rows);
	for_each_row(row, &limited->rests)
		if (row->profile)
			profile_fit(row->profile);
}

/* A parent's parts are followed by a line for its own time. */
static size_t count_lines(const struct view *view)
{
	size_t count = view->nr_lines;

	for (size_t i = 1; i < view->nr_lines; i++)
		count += view->lines[i].nested && !view->lines[i - 1].nested;
	return count;
}

void view_limit_lines(struct limited_view *limited, const struct view *whole, size_t max_lines)
{
	size_t max_rows = max_lines;

	view_limit(limited, whole, max_rows, false);
	while (max_rows > 1 && count_lines(&limited->view) > max_lines) {
		limited_view_free(limited);
		view_limit(limited, whole, --max_rows, false);
	}
}

void limited_view_free(struct limited_view *limited)
{
	free(limited->view.lines);
	interval_free(&limited->rests);
}
