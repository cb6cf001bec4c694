/* SPDX-License-Identifier: GPL-2.0 */
/* The stored format: one JSON object on one line for each report. */
#pragma once

#include <stdio.h>

#include "model/atom.h"
#include "util/buffer.h"
#include "view/view.h"

#define SCHEMA_VERSION 1

/* One report and a newline. Works come in the view's order. */
void json_write(FILE *file, const struct view *view);

/* What timehist prints: each atom, and last the losses. */
void json_put_atom(struct buffer *line, const struct atom *atom);
void json_put_end(struct buffer *line, const struct losses *lost);

/* The members of a report that are not its type or its rows, into an object that is open. */
void json_put_header(struct buffer *line, const struct interval *interval);
