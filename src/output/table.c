// SPDX-License-Identifier: GPL-2.0
/* The table of a report. */
#include "output/table.h"

#include <limits.h>
#include <stdlib.h>

#include "util/text.h"
#include "view/label.h"

#define RESET "\033[0m"

/* A longer cell is whole too, but pushes only its own line aside. */
#define WIDEST_IN_PIPE 64

struct grid {
	const struct output *output;
	const struct view *view;
	struct layout layout;
	bool stacks;  /* they go under their rows, being too long for a column */
	char **cells; /* a line at a time */
	struct slot slots[MAX_COLUMNS];
	size_t nr_slots;
	struct buffer line;
};

/* Classes take these in turn. Yellow and blue are hard to read on one background or the other. */
const char *class_color(enum work_class class)
{
	static const char *const colors[] = { "\033[31m", "\033[36m", "\033[32m", "\033[35m" };

	return colors[class % ARRAY_SIZE(colors)];
}

void table_put(struct buffer *line, bool color, const char *style, const char *text, int width)
{
	int spaces = abs(width) - text_width(text);

	color = color && *style && *text;
	if (width > 0)
		buffer_pad(line, spaces);
	if (color)
		buffer_put(line, style);
	buffer_put(line, text);
	if (color)
		buffer_put(line, RESET);
	if (width < 0)
		buffer_pad(line, spaces);
}

void table_print_sentence(const struct output *output, const char *style, int indent, char *raw)
{
	char *text = text_printable(raw);
	bool color = output->color && *style;

	fprintf(output->file, "%*s%s", indent, "", color ? style : "");
	text_wrap(output->file, text, indent, output->width);
	fputs(color ? RESET : "", output->file);
	free(text);
	free(raw);
}

/* A column of nothing but these is not worth its room. */
static bool is_empty(const struct column *column, const char *cell)
{
	return !strcmp(cell, "-") ||
	       (column->unit != UNIT_TEXT && (!strcmp(cell, "0") || !strcmp(cell, "0 ns")));
}

static void fill_grid(struct grid *grid)
{
	const struct layout *layout = &grid->layout;
	const struct view *view = grid->view;
	int widths[MAX_COLUMNS] = { 0 };
	int widest = grid->output->on_terminal ? INT_MAX : WIDEST_IN_PIPE;
	char **cell = grid->cells = xcalloc(view->nr_lines * layout->nr_columns, sizeof(char *));

	for (size_t i = 0; i < view->nr_lines; i++) {
		for (size_t k = 0; k < layout->nr_columns; k++, cell++) {
			*cell = column_format(&layout->columns[k], view, &view->lines[i]);
			if (!is_empty(&layout->columns[k], *cell))
				widths[k] = MAX(widths[k], MIN(text_width(*cell), widest));
		}
	}
	grid->nr_slots = layout_fit(layout, widths, grid->output->width, grid->output->on_terminal,
				    grid->slots);
}

static void put_cell(struct grid *grid, const struct slot *slot, const char *style,
		     const char *text)
{
	bool is_text = grid->layout.columns[slot->index].unit == UNIT_TEXT;
	char *cut = text_cut(text, is_text && grid->output->on_terminal ? slot->width : INT_MAX);

	table_put(&grid->line, grid->output->color, style, cut,
		  is_text ? -slot->width : slot->width);
	buffer_pad(&grid->line, COLUMN_GAP);
	free(cut);
}

static const char *cell_style(const struct grid *grid, const struct column *column,
			      const struct line *line, const char *text)
{
	const struct order *order = &grid->layout.order;

	if (line->kind == LINE_OWN || !strcmp(text, "-"))
		return DIM;
	if (!strcmp(column->name, "class"))
		return class_color(line->row->work->class);
	return line->kind == LINE_ROOT && column->name == order->keys[0].column.name ? BOLD : PLAIN;
}

static void print_line(struct grid *grid, size_t index)
{
	const struct line *line = &grid->view->lines[index];
	char *stack = NULL;

	for (const struct slot *slot = grid->slots; slot < grid->slots + grid->nr_slots; slot++) {
		const char *text = grid->cells[index * grid->layout.nr_columns + slot->index];

		put_cell(grid, slot,
			 cell_style(grid, &grid->layout.columns[slot->index], line, text), text);
	}
	buffer_write_line(&grid->line, grid->output->file);
	if (grid->stacks)
		stack = label_blame(line->row->work, BY_SOURCE_STACK);
	if (stack)
		table_print_sentence(grid->output, DIM, STACK_INDENT, stack);
}

static void print_table(const struct output *output, const struct view *view)
{
	struct grid grid = { .output = output, .view = view, .layout = *output->layout };
	struct layout *layout = &grid.layout;

	grid.stacks = layout->nr_columns > 1 &&
		      layout->columns[layout->nr_columns - 1].needs == BY_SOURCE_STACK;
	layout->nr_columns -= grid.stacks;
	fill_grid(&grid);
	for (size_t i = 0; i < grid.nr_slots; i++)
		put_cell(&grid, &grid.slots[i], BOLD, grid.slots[i].heading);
	buffer_write_line(&grid.line, output->file);
	for (size_t i = 0; i < view->nr_lines; i++)
		print_line(&grid, i);
	for (size_t i = 0; i < view->nr_lines * layout->nr_columns; i++)
		free(grid.cells[i]);
	free(grid.cells);
	free(grid.line.data);
}

/* A parent's own time would be an empty line in a table without CPU time, such as latency's. */
static void print_table_without_own(const struct output *output, const struct view *view)
{
	struct view shown = *view;

	shown.lines = xcalloc(view->nr_lines, sizeof(*shown.lines));
	shown.nr_lines = 0;
	for (size_t i = 0; i < view->nr_lines; i++) {
		if (view->lines[i].kind == LINE_OWN)
			shown.lines[shown.nr_lines - 1].last = true;
		else
			shown.lines[shown.nr_lines++] = view->lines[i];
	}
	print_table(output, &shown);
	free(shown.lines);
}

static void table_report(struct output *output, const struct view *view)
{
	if (output->nr_reports)
		fputc('\n', output->file);
	table_print_summary(output, view);
	fputc('\n', output->file);
	if (!view->nr_lines)
		fputs("No work of that kind ran.\n", output->file);
	else if (layout_index(output->layout, "cpu") >= 0 ||
		 layout_index(output->layout, "percent") >= 0)
		print_table(output, view);
	else
		print_table_without_own(output, view);
	if (output->config->histograms)
		table_print_histograms(output, view);
	fputc('\n', output->file);
	table_print_closing(output, view);
}

const struct output_format table_format = { .report = table_report };
