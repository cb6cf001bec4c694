// SPDX-License-Identifier: GPL-2.0
/* The table. A work and its parts share a <tbody>, so that they stay together when it is sorted. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "html/html.h"
#include "util/base.h"
#include "util/text.h"
#include "view/label.h"

static void draw_heading(FILE *out, const struct column *column, const struct order *order)
{
	const struct sort_key *key = &order->keys[0];
	bool is_text = column->unit == UNIT_TEXT;

	fprintf(out, "<th%s", is_text ? " class=text" : "");
	if (order->nr_keys && !strcmp(key->column.name, column->name))
		fprintf(out, " aria-sort=%s",
			is_text != key->reversed ? "ascending" : "descending");
	fputs("><button title='", out);
	html_text(out, column->help);
	fputs("'>", out);
	html_text(out, column->heading);
	fputs("</button>", out);
}

/* column_format() spells text for the terminal's locale, which is not the page's. */
static char *text_of(const struct column *column, const struct view *view, const struct line *line)
{
	const struct work *work = line->row->work;
	char *label;

	if (strcmp(column->name, "name") != 0 || line->kind == LINE_OWN)
		return column_plain(column, view, line);
	label = label_work(work);
	if (work_is_part(work) && (line->kind == LINE_ROOT || !work->name))
		text_append(&label, " in %s", work->parent.name);
	return label;
}

static void draw_cell(FILE *out, const struct column *column, const struct view *view,
		      const struct line *line)
{
	long double number = column_number(column, view, line);
	char *text;

	if (column->unit == UNIT_TEXT) {
		text = text_of(column, view, line);
		fprintf(out, "<td class='text %s'", column->name);
		/* A long list of CPUs is cut short, and shown whole when it is pointed at. */
		if (text && !strcmp(column->name, "cpus"))
			fprintf(out, " title=%s", text);
		fputc('>', out);
		html_take(out, text || line->kind != LINE_OWN ? text : xstrdup(""));
		return;
	}
	if (isnan(number))
		fputs("<td class=unknown>", out);
	else if (number < (long double)INT64_MAX && number == (int64_t)number)
		fprintf(out, "<td data-value=%" PRId64 ">", (int64_t)number); /* faster than %g */
	else
		fprintf(out, "<td data-value=%g>", (double)number);
	html_take(out, column_format(column, view, line));
}

void html_table(FILE *out, const struct view *view, const struct layout *layout)
{
	struct slot slots[MAX_COLUMNS];
	size_t nr_slots = layout_fit(layout, (int[MAX_COLUMNS]){ 0 }, ANY_WIDTH, false, slots);

	fputs("<section id=works><h2>Works</h2><p>A heading sorts by its column. CPU time leaves out "
	      "interruptions and sleep; a run lasts from entry to exit; a delay is the wait before "
	      "entry.</p>\n<div class=scroll><table><thead><tr>",
	      out);
	for (size_t i = 0; i < nr_slots; i++)
		draw_heading(out, &layout->columns[slots[i].index], &layout->order);
	for (size_t i = 0; i < view->nr_lines; i++) {
		const struct line *line = &view->lines[i];

		fputs(line->kind == LINE_ROOT ? "\n<tbody><tr>" : "\n<tr class=part>", out);
		for (size_t k = 0; k < nr_slots; k++)
			draw_cell(out, &layout->columns[slots[k].index], view, line);
	}
	fputs("\n</table></div></section>\n", out);
}
