/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A view drawn as a tree, for people: parts hang under their parent, and a made-up line "(own)"
 * follows them with the rest of the parent's CPU time.
 */
#pragma once

#include "view/column.h"

#define OWN_NAME "(own)"

enum line_kind {
	LINE_ROOT, /* a whole work, or a part whose parent is not in the view */
	LINE_PART,
	LINE_OWN, /* it has nothing but a name and a CPU time */
};

/* Kind, row->work and row->cpu identify a line from one view to the next. */
struct tree_line {
	enum line_kind kind;
	const struct row *row; /* for LINE_OWN, the parent's */
	uint64_t cpu_ns;
	bool last; /* nothing more hangs under the same parent */
};

struct tree {
	struct tree_line *lines; /* to be freed; they point into the view */
	size_t nr_lines;
};

/* Without with_own it has no "(own)" lines, which would be empty in a table without CPU time. */
struct tree tree_of(const struct view *view, bool with_own);

/* As cell_number(), cell_text() and cell_format(). The last one draws the tree's branches. */
long double tree_number(const struct column *column, const struct view *view,
			const struct tree_line *line);
char *tree_text(const struct column *column, const struct view *view, const struct tree_line *line);
char *tree_format(const struct column *column, const struct view *view,
		  const struct tree_line *line);
