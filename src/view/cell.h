/* SPDX-License-Identifier: GPL-2.0 */
/* A cell: the value of one column in one row of a view. Text is the caller's to free. */
#pragma once

#include "view/column.h"

#define SCALED_MARK "~"

/* In the column's unit, or NAN if it is unknown or is text. A long double holds 64 bits exactly. */
long double cell_number(const struct column *column, const struct view *view,
			const struct row *row);

/* For a terminal: printable, and with units; "-" if it is unknown. */
char *cell_format(const struct column *column, const struct view *view, const struct row *row);

/* For people, from a text column: raw bytes, or NULL if it is unknown. */
char *cell_text(const struct column *column, const struct view *view, const struct row *row);

/* For programs: raw bytes, bare names and numbers without units; NULL if it is unknown. */
char *cell_plain(const struct column *column, const struct view *view, const struct row *row);

/* A text column's printable cell, in at most this width. */
char *cell_cut(const struct column *column, const char *text, int width);

/* Whether it comes from a counter that ran for part of the time. cell_format() marks those. */
bool cell_is_scaled(const struct column *column, const struct view *view, const struct row *row);
