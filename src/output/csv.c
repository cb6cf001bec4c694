// SPDX-License-Identifier: GPL-2.0
#include "output/csv.h"

#include <stdlib.h>

#include "output/output.h"
#include "util/text.h"
#include "view/label.h"
#include "view/units.h"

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

/* Rows of several intervals must be told apart, even when -F chose the columns. */
static bool has_times(const struct output *output)
{
	return !output->layout->chosen || output->config->interval_ns;
}

static void put_headings(struct buffer *cells, const struct output *output,
			 const struct scope *scope)
{
	if (has_times(output))
		buffer_put(cells, "start_s,elapsed_ns,");
	for (size_t i = 0; i < output->layout->nr_columns; i++) {
		char *key = column_key(&output->layout->columns[i]);

		csv_put_text(cells, key);
		free(key);
	}
	if (!output->layout->chosen)
		buffer_put(cells, scope->counters.count ? "scaled,lost," : "lost,");
}

static uint64_t count_losses(const struct losses *lost)
{
	uint64_t count = 0;

	for (const struct loss *loss = loss_table; loss->key; loss++)
		count += loss->flags & LOSS_IS_TIME ? 0 : loss_amount(lost, loss);
	return count;
}

static void put_row(struct buffer *cells, const struct output *output, const struct view *view,
		    const struct line *line)
{
	bool scaled = false;

	if (has_times(output)) {
		csv_put_number(cells, format_instant(NUMBER_BUFFER, view->interval.start_ns));
		csv_put_number(cells, format_fixed(NUMBER_BUFFER, view->interval.elapsed_ns, 0));
	}
	for (size_t i = 0; i < output->layout->nr_columns; i++) {
		const struct column *column = &output->layout->columns[i];
		char *text = column_plain(column, view, line);

		(column->unit == UNIT_TEXT ? csv_put_text : csv_put_number)(cells, text);
		scaled |= column_is_scaled(column, view, line);
		free(text);
	}
	if (output->layout->chosen)
		return;
	if (view->interval.scope.counters.count)
		csv_put_number(cells, scaled ? "1" : "0");
	csv_put_number(cells, format_fixed(NUMBER_BUFFER, count_losses(&view->interval.lost), 0));
}

void csv_note_losses(const struct losses *lost)
{
	char *sentence = label_losses(lost);

	if (losses_any(lost))
		log_note("%s", sentence);
	free(sentence);
}

static void note_missing(const struct interval *interval)
{
	char *sentence = label_missing(interval);

	if (!interval_is_complete(interval))
		log_note("%s", sentence);
	free(sentence);
}

static void csv_report(struct output *output, const struct view *view)
{
	struct buffer cells = { 0 };

	if (!output->nr_reports) {
		put_headings(&cells, output, &view->interval.scope);
		csv_write_line(&cells, output->file);
	}
	for (size_t i = 0; i < view->nr_lines; i++) {
		if (view->lines[i].kind == LINE_OWN)
			continue;
		put_row(&cells, output, view, &view->lines[i]);
		csv_write_line(&cells, output->file);
	}
	note_missing(&view->interval);
	free(cells.data);
}

const struct output_format csv_format = { .report = csv_report };
