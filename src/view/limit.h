/* SPDX-License-Identifier: GPL-2.0 */
/* --top: a view's first rows, and the sums of the rest. */
#pragma once

#include "view/view.h"

struct limited_view {
	struct view view; /* it has lines of its own, and borrows all else from the whole view */
	struct interval rests;
};

/*
 * Keeps the first max_rows rows of a sorted view's order, and the parents of those that are parts.
 *
 * For people, the rest are one line, "(25 more)", and each parent has such a line for its parts.
 * For programs, which need a class and a CPU in every row, they go to the "(other)" rows.
 */
void view_limit(struct limited_view *limited, const struct view *whole, size_t max_rows,
		bool for_programs);

/* The same for people, with as many rows as fit in max_lines. */
void view_limit_lines(struct limited_view *limited, const struct view *whole, size_t max_lines);

void limited_view_free(struct limited_view *limited);
