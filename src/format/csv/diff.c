// SPDX-License-Identifier: GPL-2.0
#include "format/csv/diff.h"

#include <stdlib.h>

#include "format/csv/line.h"
#include "view/column_name.h"
#include "view/units.h"

static void put_headings(struct buffer *line, const struct column *column)
{
	char *key = column_key(column);

	if (column->unit == UNIT_TEXT)
		csv_put_text(line, key);
	for (int i = 0; i < NR_PAIR_VALUES && column->unit != UNIT_TEXT; i++) {
		char *heading = xasprintf("%s_%s", key, pair_value_keys[i]);

		csv_put_text(line, heading);
		free(heading);
	}
	free(key);
}

static void put_cells(struct buffer *line, const struct comparison *comparison,
		      const struct pair *pair, const struct column *column)
{
	if (column->unit == UNIT_TEXT) {
		char *text = pair_text(comparison, pair, column);

		csv_put_text(line, text);
		free(text);
		return;
	}
	for (int i = 0; i < NR_PAIR_VALUES; i++)
		csv_put_number(line,
			       diff_digits(NUMBER_BUFFER, pair_value(comparison, pair, column, i)));
}

void csv_diff(const struct output *output, const struct comparison *comparison)
{
	const struct layout *layout = output->layout;
	struct buffer line = { 0 };

	csv_put_text(&line, "status");
	for (size_t k = 0; k < layout->nr_columns; k++)
		put_headings(&line, &layout->columns[k]);
	csv_write_line(&line, output->file);
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		csv_put_text(&line, pair_status(&comparison->pairs[i]));
		for (size_t k = 0; k < layout->nr_columns; k++)
			put_cells(&line, comparison, &comparison->pairs[i], &layout->columns[k]);
		csv_write_line(&line, output->file);
	}
	for (enum side side = 0; side < NR_SIDES; side++)
		csv_note_losses(&comparison->views[side].interval);
	free(line.data);
}
