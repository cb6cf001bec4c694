/* SPDX-License-Identifier: GPL-2.0 */
/* The sections of the HTML report. The page is drawn here; its script only sorts the table. */
#pragma once

#include <stdio.h>

#include "view/layout.h"

/* Writes users' text, as an element's content or a quoted attribute. html_take() also frees it. */
void html_text(FILE *out, const char *raw);
void html_take(FILE *out, char *raw);

/* A row's name and, in a lighter tone, its class and all else that tells it from the others. */
void html_row_name(FILE *out, const struct row *row, unsigned int by);

/* Whether a work is drawn in the charts, whose sums must count no time twice. */
bool html_is_charted(const struct work *work, unsigned int classes);

/* It takes a view whose rows are not split, in the order of their CPU time. */
void html_heat_map(FILE *out, const struct view *whole);

void html_table(FILE *out, const struct view *view, const struct layout *layout);
void html_histograms(FILE *out, const struct view *view);
