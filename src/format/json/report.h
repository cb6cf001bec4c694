/* SPDX-License-Identifier: GPL-2.0 */
/* The stored format: one JSON object on one line for each report. */
#pragma once

#include <stdio.h>

#include "format/json/field.h"
#include "view/view.h"

/* Both are of a struct interval. The second is the last line of timehist, with only its losses. */
extern const struct field report_fields[], end_fields[];

/* One report and a newline. Works come in the view's order. */
void json_write(FILE *file, const struct view *view, bool with_findings);

/* The members of a report that are not its type or its rows, into an object that is open. */
void json_put_header(struct buffer *line, const struct interval *interval);
