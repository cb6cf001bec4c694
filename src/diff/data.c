// SPDX-License-Identifier: GPL-2.0
/* A comparison for programs: JSON and CSV. */
#include <math.h>
#include <stdlib.h>

#include "diff/write.h"
#include "output/csv.h"
#include "output/json.h"
#include "view/units.h"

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

static void get_values(long double values[NR_VALUES], const struct comparison *comparison,
		       const struct pair *pair, const struct column *column)
{
	values[BEFORE] = pair_number(comparison, pair, BEFORE, column);
	values[AFTER] = pair_number(comparison, pair, AFTER, column);
	values[NR_SIDES] = values[AFTER] - values[BEFORE];
}

static char *get_text(const struct comparison *comparison, const struct pair *pair,
		      const struct column *column)
{
	struct line line = pair_line(pair, pair_side(pair));

	return column_plain(column, &comparison->views[pair_side(pair)], &line);
}

static const char *get_status(const struct pair *pair)
{
	return pair_fate(pair) ? pair_fate(pair) : "both";
}

static struct json_object *json_from_number(long double number)
{
	char digits[NUMBER_LEN];

	return spell_number(digits, number) ? json_object_new_double_s((double)number, digits)
					    : NULL;
}

static struct json_object *json_from_cell(const struct comparison *comparison,
					  const struct pair *pair, const struct column *column)
{
	long double values[NR_VALUES];
	struct json_object *json;

	if (column->unit == UNIT_TEXT) {
		char *text = get_text(comparison, pair, column);

		json = json_from_text(text);
		free(text);
		return json;
	}
	get_values(values, comparison, pair, column);
	json = json_object_new_object();
	for (int i = 0; i < NR_VALUES; i++)
		json_object_object_add(json, value_keys[i], json_from_number(values[i]));
	return json;
}

static struct json_object *json_from_pair(const struct layout *layout,
					  const struct comparison *comparison,
					  const struct pair *pair)
{
	struct json_object *json = json_object_new_object();

	json_object_object_add(json, "status", json_from_text(get_status(pair)));
	for (size_t i = 0; i < layout->nr_columns; i++) {
		char *key = column_key(&layout->columns[i]);

		json_object_object_add(json, key,
				       json_from_cell(comparison, pair, &layout->columns[i]));
		free(key);
	}
	return json;
}

/* A report's own heading, with the total in place of its rows. */
static struct json_object *json_from_side(const struct comparison *comparison, enum side side)
{
	static const char *const omitted[] = { "schema", "type", "works", "in_flight" };
	const struct view *view = &comparison->views[side];
	struct view heading = { .interval = view->interval };
	struct json_object *json = json_from_view(&heading);

	for (size_t i = 0; i < ARRAY_SIZE(omitted); i++)
		json_object_object_del(json, omitted[i]);
	json_object_object_add(json, "file", json_from_text(comparison->files[side]));
	json_object_object_add(json, "percent",
			       json_from_number(view_percent(view, view->total.work_ns)));
	return json;
}

void diff_write_json(const struct output *output, const struct comparison *comparison)
{
	struct json_object *json = json_object_new_object(), *works = json_object_new_array();

	json_object_object_add(json, "schema", json_object_new_int(SCHEMA_VERSION));
	json_object_object_add(json, "type", json_from_text("diff"));
	for (enum side side = 0; side < NR_SIDES; side++)
		json_object_object_add(json, value_keys[side], json_from_side(comparison, side));
	for (size_t i = 0; i < comparison->nr_pairs; i++)
		json_object_array_add(
			works, json_from_pair(output->layout, comparison, &comparison->pairs[i]));
	json_object_object_add(json, "works", works);
	fprintf(output->file, "%s\n",
		json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(json);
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
	long double values[NR_VALUES];

	if (column->unit == UNIT_TEXT) {
		char *text = get_text(comparison, pair, column);

		csv_put_text(line, text);
		free(text);
		return;
	}
	get_values(values, comparison, pair, column);
	for (int i = 0; i < NR_VALUES; i++)
		csv_put_number(line, spell_number(NUMBER_BUFFER, values[i]));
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
