/* SPDX-License-Identifier: GPL-2.0 */
/* Private to the columns: what a getter is given. */
#pragma once

#include "view/view.h"

struct cell {
	const struct column *column;
	const struct view *view;
	const struct line *line;
	const struct row *row;
	bool plain; /* for a program, not for a terminal */
};

/* The column of a scope's counter. */
struct column counter_column(const struct scope *scope, unsigned int index);
