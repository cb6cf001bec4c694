// SPDX-License-Identifier: GPL-2.0
#include "format/html/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "format/html/markup.h"
#include "util/base.h"
#include "view/cell.h"
#include "view/tree.h"

static void draw_heading(FILE *out, const struct column *column, const struct order *order)
{
	const struct sort_key *key = &order->keys[0];
	bool is_text = column->unit == UNIT_TEXT;

	fprintf(out, "<th%s", is_text ? " class=text" : "");
	if (order->nr_keys && key->column.id == column->id)
		fprintf(out, " aria-sort=%s",
			is_text != key->reversed ? "ascending" : "descending");
	fputs("><button title='", out);
	html_text(out, column->help);
	fputs("'>", out);
	html_text(out, column->heading);
	fputs("</button>", out);
}

/* A long path loses its beginning to the style sheet, and is shown whole when it is pointed at. */
static void draw_path(FILE *out, const struct column *column, const struct view *view,
		      const struct tree_line *line)
{
	fprintf(out, "<td class='text path %s' title='", column->name);
	html_text_and_free(out, cell_plain(column, view, line->row));
	fputs("'><bdi>", out);
	html_text_and_free(out, tree_text(column, view, line));
	fputs("</bdi>", out);
}

static void draw_cell(FILE *out, const struct column *column, const struct view *view,
		      const struct tree_line *line)
{
	long double number = tree_number(column, view, line);
	char *text;

	if (column->flags & COLUMN_IS_PATH) {
		draw_path(out, column, view, line);
		return;
	}
	if (column->unit == UNIT_TEXT) {
		/* Not tree_format(), whose text is for the terminal's locale and not the page's. */
		text = tree_text(column, view, line);
		fprintf(out, "<td class='text %s'", column->name);
		/* A long list of CPUs is cut short, and shown whole when it is pointed at. */
		if (text && *text && column->id == COL_CPUS)
			fprintf(out, " title=%s", text);
		fputc('>', out);
		html_text_and_free(out, text);
		return;
	}
	if (isnan(number))
		fputs("<td class=unknown>", out);
	else if (number < (long double)INT64_MAX && number == (int64_t)number)
		fprintf(out, "<td data-value=%" PRId64 ">", (int64_t)number); /* faster than %g */
	else
		fprintf(out, "<td data-value=%g>", (double)number);
	html_text_and_free(out, tree_format(column, view, line));
}

void html_table(FILE *out, const struct view *view, const struct layout *layout)
{
	struct tree tree = tree_of(view, true);
	struct slot slots[MAX_COLUMNS];
	size_t nr_slots = layout_fit(layout, (int[MAX_COLUMNS]){ 0 }, ANY_WIDTH, false, slots);

	fputs("<section id=works><h2>Works</h2><p>A heading sorts by its column. CPU time leaves out "
	      "interruptions and sleep; a run lasts from entry to exit; a delay is the wait before "
	      "entry.</p>\n<div class=scroll><table><thead><tr>",
	      out);
	for (size_t i = 0; i < nr_slots; i++)
		draw_heading(out, &layout->columns[slots[i].index], &layout->order);
	for (size_t i = 0; i < tree.nr_lines; i++) {
		const struct tree_line *line = &tree.lines[i];

		fputs(line->kind == LINE_ROOT ? "\n<tbody><tr>" : "\n<tr class=part>", out);
		for (size_t k = 0; k < nr_slots; k++)
			draw_cell(out, &layout->columns[slots[k].index], view, line);
	}
	fputs("\n</table></div></section>\n", out);
	free(tree.lines);
}
