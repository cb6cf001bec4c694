/* SPDX-License-Identifier: GPL-2.0 */
/* Builds one line of comma-separated values. */
#pragma once

#include "model/interval.h"
#include "util/buffer.h"

/* Adds a cell of text, or an empty one for NULL, in a form that a spreadsheet will not run. */
void csv_put_text(struct buffer *line, const char *raw);

/* The same for a number, which is already text. */
void csv_put_number(struct buffer *line, const char *digits);

/* Writes the cells as a line, and empties it. */
void csv_write_line(struct buffer *line, FILE *file);

/* CSV has no place for a sentence, so any losses are told on standard error. */
void csv_note_losses(const struct interval *interval);
