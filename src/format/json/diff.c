// SPDX-License-Identifier: GPL-2.0
#include "format/json/diff.h"

#include <stdlib.h>

#include "diff/functions.h"
#include "format/json/report.h"
#include "view/column_name.h"

static void put_number(struct buffer *line, const char *key, long double number)
{
	token_key(line, key);
	token_put(line, diff_digits(NUMBER_BUFFER, number) ?: "null");
}

static void put_cell(struct buffer *line, const struct comparison *comparison,
		     const struct pair *pair, const struct column *column)
{
	char *key = column_key(column);

	token_text_key(line, key);
	free(key);
	if (column->unit == UNIT_TEXT) {
		char *text = pair_text(comparison, pair, column);

		token_text(line, text);
		free(text);
		return;
	}
	token_put(line, "{");
	for (int i = 0; i < NR_PAIR_VALUES; i++)
		put_number(line, pair_value_keys[i], pair_value(comparison, pair, column, i));
	buffer_put(line, "}");
}

/* A report's own header, with the total in place of its rows. */
static void put_side(struct buffer *line, const struct comparison *comparison, enum side side)
{
	const struct view *view = &comparison->views[side];

	token_key(line, pair_value_keys[side]);
	token_put(line, "{");
	json_put_header(line, &view->interval);
	token_key(line, "file");
	token_text(line, comparison->files[side]);
	put_number(line, "percent", view_percent(view, view->total.work_ns));
	buffer_put(line, "}");
}

static void put_function(struct buffer *line, const struct function_change *change)
{
	const double *percents = change->percents;

	token_put(line, "{");
	token_key(line, "class");
	token_text(line, class_name(change->work->class));
	token_key(line, "name");
	token_text(line, change->work->name);
	token_key(line, "function");
	token_text(line, change->function);
	token_key(line, "percent");
	token_put(line, "{");
	for (int i = 0; i < NR_PAIR_VALUES; i++)
		put_number(line, pair_value_keys[i],
			   i < NR_SIDES ? percents[i] : percents[AFTER] - percents[BEFORE]);
	buffer_put(line, "}}");
}

static void put_functions(struct buffer *line, const struct comparison *comparison,
			  enum profile_figure figure)
{
	struct function_changes changes = function_changes(comparison, figure);

	token_key(line, "functions");
	token_put(line, "[");
	for (size_t i = 0; i < changes.count; i++)
		put_function(line, &changes.all[i]);
	buffer_put(line, "]");
	function_changes_free(&changes);
}

void json_diff(const struct output *output, const struct comparison *comparison)
{
	const struct layout *layout = output->layout;
	struct buffer line = { 0 };

	token_put(&line, "{");
	token_key(&line, "schema");
	token_number(&line, SCHEMA_VERSION);
	token_key(&line, "type");
	token_text(&line, "diff");
	for (enum side side = 0; side < NR_SIDES; side++)
		put_side(&line, comparison, side);
	token_key(&line, "works");
	token_put(&line, "[");
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		token_put(&line, "{");
		token_key(&line, "status");
		token_text(&line, pair_status(&comparison->pairs[i]));
		for (size_t k = 0; k < layout->nr_columns; k++)
			put_cell(&line, comparison, &comparison->pairs[i], &layout->columns[k]);
		buffer_put(&line, "}");
	}
	buffer_put(&line, "]");
	if (comparison->views[BEFORE].interval.scope.sampling.on &&
	    comparison->views[AFTER].interval.scope.sampling.on)
		put_functions(&line, comparison, output->options.figure);
	buffer_put(&line, "}");
	buffer_write_line(&line, output->file);
	free(line.data);
}
