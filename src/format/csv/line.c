// SPDX-License-Identifier: GPL-2.0
#include "format/csv/line.h"

#include <stdlib.h>

#include "util/text.h"
#include "view/describe.h"

void csv_put_number(struct buffer *line, const char *digits)
{
	buffer_put(line, digits ?: "");
	buffer_put(line, ",");
}

void csv_put_text(struct buffer *line, const char *raw)
{
	char *visible = raw && !text_is_plain(raw) ? text_visible(raw) : NULL;
	const char *text = visible ?: raw ?: "";
	char first = text[strspn(text, " ")];
	const char *quote = strpbrk(text, "\",; ") ? "\"" : "";

	buffer_put(line, quote);
	/* An apostrophe is how spreadsheets are told that this is no formula. */
	if (first && strchr("=+-@", first))
		buffer_put(line, "'");
	for (const char *end; (end = strchr(text, '"')); text = end + 1) {
		buffer_add(line, text, end + 1 - text);
		buffer_put(line, "\"");
	}
	buffer_put(line, text);
	buffer_put(line, quote);
	buffer_put(line, ",");
	free(visible);
}

void csv_write_line(struct buffer *line, FILE *file)
{
	line->length--; /* the last comma */
	/* Readers skip a blank line, which is what one empty cell would be. */
	if (!line->length)
		buffer_put(line, "\"\"");
	buffer_write_line(line, file);
}

void csv_note_losses(const struct interval *interval)
{
	char *text = describe_losses(interval);

	if (!interval_is_complete(interval))
		log_note("%s", text);
	free(text);
}
