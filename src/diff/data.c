// SPDX-License-Identifier: GPL-2.0
/* A comparison for programs: JSON and CSV. */
#include <math.h>
#include <stdlib.h>

#include "diff/write.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/token.h"

#define NR_VALUES 3

static const char *const value_keys[NR_VALUES] = { "a", "b", "change" };

/* NULL if it is unknown. */
static const char *spell_number(char *buffer, long double number)
{
	if (isnan(number))
		return NULL;
	snprintf(buffer, NUMBER_LEN, number == floorl(number) ? "%.0Lf" : "%.9Lg", number);
	return buffer;
}

/* A side's number, or after those their difference. */
static long double get_value(const struct comparison *comparison, const struct pair *pair,
			     const struct column *column, int index)
{
	if (index < NR_SIDES)
		return pair_number(comparison, pair, index, column);
	return pair_number(comparison, pair, AFTER, column) -
	       pair_number(comparison, pair, BEFORE, column);
}

static char *get_text(const struct comparison *comparison, const struct pair *pair,
		      const struct column *column)
{
	struct line line = pair_line(pair, pair_side(pair));

	return column_plain(column, &comparison->views[pair_side(pair)], &line);
}

static const char *get_status(const struct pair *pair)
{
	return pair_fate(pair) ?: "both";
}

static void put_json_number(struct buffer *line, const char *key, long double number)
{
	token_key(line, key);
	token_put(line, spell_number(NUMBER_BUFFER, number) ?: "null");
}

static void put_json_cell(struct buffer *line, const struct comparison *comparison,
			  const struct pair *pair, const struct column *column)
{
	char *key = column_key(column);

	token_text_key(line, key);
	free(key);
	if (column->unit == UNIT_TEXT) {
		char *text = get_text(comparison, pair, column);

		token_text(line, text);
		free(text);
		return;
	}
	token_put(line, "{");
	for (int i = 0; i < NR_VALUES; i++)
		put_json_number(line, value_keys[i], get_value(comparison, pair, column, i));
	buffer_put(line, "}");
}

/* A report's own header, with the total in place of its rows. */
static void put_json_side(struct buffer *line, const struct comparison *comparison, enum side side)
{
	const struct view *view = &comparison->views[side];

	token_key(line, value_keys[side]);
	token_put(line, "{");
	json_put_header(line, &view->interval);
	token_key(line, "file");
	token_text(line, comparison->files[side]);
	put_json_number(line, "percent", view_percent(view, view->total.work_ns));
	buffer_put(line, "}");
}

void diff_write_json(const struct output *output, const struct comparison *comparison)
{
	const struct layout *layout = output->layout;
	struct buffer line = { 0 };

	token_put(&line, "{");
	token_key(&line, "schema");
	token_number(&line, SCHEMA_VERSION);
	token_key(&line, "type");
	token_text(&line, "diff");
	for (enum side side = 0; side < NR_SIDES; side++)
		put_json_side(&line, comparison, side);
	token_key(&line, "works");
	token_put(&line, "[");
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		token_put(&line, "{");
		token_key(&line, "status");
		token_text(&line, get_status(&comparison->pairs[i]));
		for (size_t k = 0; k < layout->nr_columns; k++)
			put_json_cell(&line, comparison, &comparison->pairs[i],
				      &layout->columns[k]);
		buffer_put(&line, "}");
	}
	buffer_put(&line, "]}");
	buffer_write_line(&line, output->file);
	free(line.data);
}

static void put_csv_headings(struct buffer *line, const struct column *column)
{
	char *key = column_key(column);

	if (column->unit == UNIT_TEXT)
		csv_put_text(line, key);
	for (int i = 0; i < NR_VALUES && column->unit != UNIT_TEXT; i++) {
		char *heading = xasprintf("%s_%s", key, value_keys[i]);

		csv_put_text(line, heading);
		free(heading);
	}
	free(key);
}

static void put_csv_cells(struct buffer *line, const struct comparison *comparison,
			  const struct pair *pair, const struct column *column)
{
	if (column->unit == UNIT_TEXT) {
		char *text = get_text(comparison, pair, column);

		csv_put_text(line, text);
		free(text);
		return;
	}
	for (int i = 0; i < NR_VALUES; i++)
		csv_put_number(line,
			       spell_number(NUMBER_BUFFER, get_value(comparison, pair, column, i)));
}

void diff_write_csv(const struct output *output, const struct comparison *comparison)
{
	const struct layout *layout = output->layout;
	struct buffer line = { 0 };

	csv_put_text(&line, "status");
	for (size_t k = 0; k < layout->nr_columns; k++)
		put_csv_headings(&line, &layout->columns[k]);
	csv_write_line(&line, output->file);
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		csv_put_text(&line, get_status(&comparison->pairs[i]));
		for (size_t k = 0; k < layout->nr_columns; k++)
			put_csv_cells(&line, comparison, &comparison->pairs[i],
				      &layout->columns[k]);
		csv_write_line(&line, output->file);
	}
	for (enum side side = 0; side < NR_SIDES; side++)
		csv_note_losses(&comparison->views[side].interval.lost);
	free(line.data);
}
