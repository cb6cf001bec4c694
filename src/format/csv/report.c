// SPDX-License-Identifier: GPL-2.0
#include "format/csv/report.h"

#include <stdlib.h>

#include "format/csv/line.h"
#include "view/cell.h"
#include "view/column_name.h"
#include "view/units.h"

/* Rows of several intervals must be told apart, even when -F chose the columns. */
static bool has_times(const struct output *output)
{
	return !output->layout->chosen || output->options.in_intervals;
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
		    const struct row *row)
{
	bool scaled = false;

	if (has_times(output)) {
		csv_put_number(cells, format_instant(NUMBER_BUFFER, view->interval.start_ns));
		csv_put_number(cells, format_fixed(NUMBER_BUFFER, view->interval.elapsed_ns, 0));
	}
	for (size_t i = 0; i < output->layout->nr_columns; i++) {
		const struct column *column = &output->layout->columns[i];
		char *text = cell_plain(column, view, row);

		(column->unit == UNIT_TEXT ? csv_put_text : csv_put_number)(cells, text);
		scaled |= cell_is_scaled(column, view, row);
		free(text);
	}
	if (output->layout->chosen)
		return;
	if (view->interval.scope.counters.count)
		csv_put_number(cells, scaled ? "1" : "0");
	csv_put_number(cells, format_fixed(NUMBER_BUFFER, count_losses(&view->interval.lost), 0));
}

void csv_report(struct output *output, const struct view *view)
{
	struct buffer cells = { 0 };

	if (!output->nr_reports) {
		put_headings(&cells, output, &view->interval.scope);
		csv_write_line(&cells, output->file);
	}
	for (size_t i = 0; i < view->nr_lines; i++) {
		put_row(&cells, output, view, view->lines[i].row);
		csv_write_line(&cells, output->file);
	}
	csv_note_losses(&view->interval);
	free(cells.data);
}
