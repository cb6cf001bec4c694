/* SPDX-License-Identifier: GPL-2.0 */
/* Scrolling, for a list that is longer than its box. */
#pragma once

#include "tui/pen.h"

#define NO_LINE (-1)

struct scroll {
	int first;
	int height;
};

/* Keeps the position in range, and scrolls just enough to show the line, which may be NO_LINE. */
void scroll_to(struct scroll *scroll, int height, int nr_lines, int line);

/* Arrows at the right edge say that there is more. */
void scroll_mark(const struct scroll *scroll, struct box box, int nr_lines);
