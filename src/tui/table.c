// SPDX-License-Identifier: GPL-2.0
/* The table: report's columns and a sparkline. Only the lines on the screen are formatted. */
#include "tui/draw.h"

#include <stdlib.h>
#include <string.h>

#include "tui/actions.h"
#include "tui/chart.h"
#include "util/base.h"
#include "util/text.h"
#include "view/cell.h"

#define MARGIN 1
#define MIN_SPARK 8
#define WIDTH_FOR_SPARK 60
#define MIN_TEXT_LIMIT 21

struct table {
	struct ui *ui;
	const struct tree_line *lines; /* those on the screen */
	int nr_lines;
	char **cells; /* for each of them, every column of the layout */
	struct slot slots[MAX_COLUMNS];
	size_t nr_slots;
	size_t spark_after; /* a slot */
	int spark_width;    /* or 0 */
};

static char **cells_of(const struct table *table, int line)
{
	return table->cells + line * table->ui->layout.nr_columns;
}

/* A numeric column is as wide as its longest likely value, so that the columns stay in place. */
static int width_for(const struct column *column, const char *cell)
{
	if (!strcmp(cell, "-") || !*cell)
		return 0;
	if (column->id == COL_CPUS)
		return MIN(text_width(cell), MAX_CPUS_WIDTH);
	if (column->unit == UNIT_NS)
		return MAX(text_width(cell), (int)strlen("999 us"));
	return MAX(text_width(cell), column->unit == UNIT_PERCENT ? (int)strlen("100.0") : 0);
}

static void format_cells(struct table *table)
{
	struct ui *ui = table->ui;
	const struct layout *layout = &ui->layout;

	table->cells = xcalloc(table->nr_lines * layout->nr_columns, sizeof(*table->cells));
	for (int line = 0; line < table->nr_lines; line++) {
		for (size_t i = 0; i < layout->nr_columns; i++) {
			char *cell =
				tree_format(&layout->columns[i], &ui->view, &table->lines[line]);

			cells_of(table, line)[i] = cell;
			ui->widths[i] = MAX(ui->widths[i], width_for(&layout->columns[i], cell));
		}
	}
}

static void free_cells(struct table *table)
{
	for (size_t i = 0; i < table->nr_lines * table->ui->layout.nr_columns; i++)
		free(table->cells[i]);
	free(table->cells);
}

/* Gives text that was cut as much of the spare room as it can use, and returns the rest. */
static int widen_text(struct table *table, int spare)
{
	for (size_t i = 0; i < table->nr_slots; i++) {
		struct slot *slot = &table->slots[i];
		int more = MAX(MIN(table->ui->widths[slot->index] - slot->width, spare), 0);

		slot->width += more;
		spare -= more;
	}
	return spare;
}

/*
 * Text columns are capped, so that one long name cannot push figures off the screen. The sparkline
 * goes after the %CPU column.
 */
static void fit_columns(struct table *table, int width)
{
	const struct layout *layout = &table->ui->layout;
	int spark = width >= WIDTH_FOR_SPARK ? MAX(MIN_SPARK, (width - 40) / 5) + COLUMN_GAP : 0;
	int spare = MAX(width - 2 * MARGIN - spark, 1), percent = layout_index(layout, COL_PERCENT);
	int widths[MAX_COLUMNS];

	for (size_t i = 0; i < layout->nr_columns; i++)
		widths[i] = MIN(table->ui->widths[i], MAX(width / 4, MIN_TEXT_LIMIT));
	table->nr_slots = layout_fit(layout, widths, spare, true, table->slots);
	table->spark_after = table->nr_slots - 1;
	for (size_t i = 0; i < table->nr_slots; i++) {
		spare -= table->slots[i].width + (i ? COLUMN_GAP : 0);
		if ((int)table->slots[i].index == percent)
			table->spark_after = i;
	}
	spark += widen_text(table, spare) - COLUMN_GAP;
	table->spark_width = spark >= MIN_SPARK ? MIN(spark, HISTORY_LENGTH) : 0;
}

static int aligned_width(const struct table *table, const struct slot *slot)
{
	return table->ui->layout.columns[slot->index].unit == UNIT_TEXT ? -slot->width
									: slot->width;
}

static void draw_sorted_heading(struct pen *pen, const struct table *table, const struct slot *slot)
{
	const struct sort_key *key = &table->ui->order.keys[0];
	bool rising = (key->column.unit == UNIT_TEXT) != key->reversed;
	struct pen mark = *pen;

	mark.x--;
	pen_repeat(&mark, INK_SORTED, " ", slot->width + 1);
	pen_text(&mark, INK_SORTED, glyph(rising ? GLYPH_UP : GLYPH_DOWN));
	pen_field(pen, INK_SORTED, aligned_width(table, slot), slot->heading);
}

static void draw_headings(struct pen *pen, const struct table *table)
{
	size_t sorted = ui_sort_column(table->ui);

	pen_fill(pen, INK_HEADING);
	pen->x += MARGIN;
	for (size_t i = 0; i < table->nr_slots; i++) {
		const struct slot *slot = &table->slots[i];
		int left = pen->x - 1;

		if (slot->index == sorted)
			draw_sorted_heading(pen, table, slot);
		else
			pen_field(pen, INK_HEADING, aligned_width(table, slot), slot->heading);
		pen->x += COLUMN_GAP - 1;
		ui_add_hotspot(table->ui, pen, left, act_sort_column, (int)slot->index);
		pen->x++;
		if (i == table->spark_after && table->spark_width)
			pen_field(pen, INK_HEADING, -table->spark_width - COLUMN_GAP, "HISTORY");
	}
	pen_newline(pen);
}

static void draw_spark(struct pen *pen, const struct table *table, const struct tree_line *line)
{
	const struct ui *ui = table->ui;
	int width = table->spark_width, end = pen->x + width + COLUMN_GAP;
	/* With no minimum scale, a row that uses almost no CPU would look as tall as a busy one. */
	float least_peak = (float)view_percent(&ui->view, ui->view.total.work_ns) / 100 / 50;
	float fractions[HISTORY_LENGTH];

	if (line->kind != LINE_OWN) {
		ui_history(ui, line->row, fractions, width);
		chart_spark(pen, class_ink(line->row->work->class), fractions, width,
			    MAX(chart_peak(fractions, width), least_peak));
	}
	pen->x = end;
}

static bool is_stuck(const struct ui *ui, const struct row *row)
{
	const struct interval *interval = &ui->view.interval;

	for (size_t i = 0; i < interval->nr_flights; i++) {
		const struct flight *flight = &interval->flights[i];

		if (flight_is_stuck(flight) && flight->work == row->work &&
		    (row->cpu == ALL_CPUS || row->cpu == flight->cpu))
			return true;
	}
	return false;
}

static enum ink line_override(const struct ui *ui, const struct tree_line *line)
{
	if (line - ui->tree.lines == ui->cursor)
		return INK_SELECTED;
	if (is_stuck(ui, line->row))
		return INK_DANGER;
	return line->row->count || line->row->cpu_ns ? INK_PLAIN : INK_FAINT;
}

/* Highlights large values: 1 % of a CPU or more, and times of 1 ms or more. */
static enum ink cell_ink(const struct ui *ui, const struct column *column,
			 const struct tree_line *line, const char *text)
{
	if (!strcmp(text, "-") || (line->kind == LINE_OWN && column->unit == UNIT_TEXT))
		return INK_FAINT;
	if (column->id == COL_CLASS)
		return class_ink(line->row->work->class);
	if (column->unit == UNIT_PERCENT && tree_number(column, &ui->view, line) >= 1)
		return INK_STRONG;
	if ((column->flags & COLUMN_IS_DURATION) &&
	    tree_number(column, &ui->view, line) >= NS_PER_MS)
		return INK_WARNING;
	return INK_PLAIN;
}

static void draw_line(struct pen *pen, const struct table *table, int number)
{
	const struct tree_line *line = &table->lines[number];
	struct ui *ui = table->ui;

	pen->override = line_override(ui, line);
	if (pen->override == INK_SELECTED)
		pen_fill(pen, INK_SELECTED);
	pen->x += MARGIN;
	for (size_t i = 0; i < table->nr_slots; i++) {
		const struct slot *slot = &table->slots[i];
		const struct column *column = &ui->layout.columns[slot->index];
		char *text = cell_cut(column, cells_of(table, number)[slot->index], slot->width);

		pen_field(pen, cell_ink(ui, column, line, text), aligned_width(table, slot), text);
		free(text);
		pen->x += COLUMN_GAP;
		if (i == table->spark_after && table->spark_width)
			draw_spark(pen, table, line);
	}
	pen->x = pen->box.right;
	ui_add_hotspot(ui, pen, pen->box.left, act_pick_line, (int)(line - ui->tree.lines));
	pen_newline(pen);
}

void table_draw(struct ui *ui, struct box box)
{
	int height = MAX(box.bottom - box.top - 1, 0), total = (int)ui->tree.nr_lines;
	struct table table = { .ui = ui, .nr_lines = MIN(height, total) };
	struct pen pen = pen_in(box);

	scroll_to(&ui->table, height, total, ui->cursor);
	table.lines = total ? ui->tree.lines + ui->table.first : NULL;
	format_cells(&table);
	fit_columns(&table, pen_room(&pen));
	draw_headings(&pen, &table);
	for (int i = 0; i < table.nr_lines; i++)
		draw_line(&pen, &table, i);
	if (!total && ui->player->seq >= 0)
		pen_text(&pen, INK_FAINT,
			 *ui->filter ? " No work matches the filter." : " No work.");
	scroll_mark(&ui->table, (struct box){ box.top + 1, box.left, box.bottom, box.right },
		    total);
	free_cells(&table);
}
