// SPDX-License-Identifier: GPL-2.0
#include "format/table/grid.h"

#include <limits.h>
#include <stdlib.h>

#include "format/table/style.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/tree.h"

/* In a pipe no column is wider. A longer cell is not cut: it shifts the rest of its own line. */
#define WIDEST_IN_PIPE 64

struct grid {
	const struct output *output;
	const struct view *view;
	struct layout layout;
	struct tree tree;
	size_t nr_stacks; /* columns past the layout's end, which go under each row instead */
	char **cells;	  /* a line at a time */
	struct slot slots[MAX_COLUMNS];
	size_t nr_slots;
	struct buffer line;
};

/* On a narrow terminal, a column that has only such cells is left out. */
static bool is_empty(const struct column *column, const char *cell)
{
	return !strcmp(cell, "-") ||
	       (column->unit != UNIT_TEXT && (!strcmp(cell, "0") || !strcmp(cell, "0 ns")));
}

static int widest(const struct grid *grid, size_t index)
{
	const struct layout *layout = &grid->layout;

	if (!grid->output->on_terminal)
		return WIDEST_IN_PIPE;
	/* A column of rank 0 was asked for. */
	return layout->columns[index].id == COL_CPUS && layout->ranks[index] ? MAX_CPUS_WIDTH
									     : INT_MAX;
}

static void fill_grid(struct grid *grid)
{
	const struct layout *layout = &grid->layout;
	const struct tree *tree = &grid->tree;
	int widths[MAX_COLUMNS] = { 0 };
	char **cell = grid->cells = xcalloc(tree->nr_lines * layout->nr_columns, sizeof(char *));

	for (size_t i = 0; i < tree->nr_lines; i++) {
		for (size_t k = 0; k < layout->nr_columns; k++, cell++) {
			*cell = tree_format(&layout->columns[k], grid->view, &tree->lines[i]);
			if (!is_empty(&layout->columns[k], *cell))
				widths[k] = MAX(widths[k], MIN(text_width(*cell), widest(grid, k)));
		}
	}
	grid->nr_slots = layout_fit(layout, widths, grid->output->width, grid->output->on_terminal,
				    grid->slots);
}

static void put_cell(struct grid *grid, const struct slot *slot, const char *style,
		     const char *text)
{
	const struct column *column = &grid->layout.columns[slot->index];
	bool is_text = column->unit == UNIT_TEXT;
	char *cut = cell_cut(column, text,
			     is_text && grid->output->on_terminal ? slot->width : INT_MAX);

	table_put(&grid->line, grid->output->color, style, cut,
		  is_text ? -slot->width : slot->width);
	buffer_pad(&grid->line, COLUMN_GAP);
	free(cut);
}

static const char *cell_style(const struct grid *grid, const struct column *column,
			      const struct tree_line *line, const char *text)
{
	const struct order *order = &grid->layout.order;

	if (line->kind == LINE_OWN || !strcmp(text, "-"))
		return DIM;
	if (column->id == COL_CLASS)
		return class_color(line->row->work->class);
	return line->kind == LINE_ROOT && column->id == order->keys[0].column.id ? BOLD : PLAIN;
}

static void print_stacks(const struct grid *grid, const struct row *row)
{
	const struct column *columns = grid->layout.columns + grid->layout.nr_columns;

	for (size_t i = 0; i < grid->nr_stacks; i++) {
		char *stack = cell_text(&columns[i], grid->view, row);

		if (stack)
			table_print_text(grid->output, DIM, STACK_INDENT, "%s", stack);
		free(stack);
	}
}

static void print_line(struct grid *grid, size_t index)
{
	const struct tree_line *line = &grid->tree.lines[index];

	for (const struct slot *slot = grid->slots; slot < grid->slots + grid->nr_slots; slot++) {
		const char *text = grid->cells[index * grid->layout.nr_columns + slot->index];

		put_cell(grid, slot,
			 cell_style(grid, &grid->layout.columns[slot->index], line, text), text);
	}
	buffer_write_line(&grid->line, grid->output->file);
	if (line->kind != LINE_OWN)
		print_stacks(grid, line->row);
}

void table_print_grid(const struct output *output, const struct view *view)
{
	struct grid grid = { .output = output, .view = view, .layout = *output->layout };
	struct layout *layout = &grid.layout;

	grid.tree = tree_of(view, layout_has(layout, COLUMN_IS_CPU_TIME));
	while (layout->nr_columns > 1 &&
	       (layout->columns[layout->nr_columns - 1].flags & COLUMN_IS_STACK)) {
		layout->nr_columns--;
		grid.nr_stacks++;
	}
	fill_grid(&grid);
	for (size_t i = 0; i < grid.nr_slots; i++)
		put_cell(&grid, &grid.slots[i], BOLD, grid.slots[i].heading);
	buffer_write_line(&grid.line, output->file);
	for (size_t i = 0; i < grid.tree.nr_lines; i++)
		print_line(&grid, i);
	for (size_t i = 0; i < grid.tree.nr_lines * layout->nr_columns; i++)
		free(grid.cells[i]);
	free(grid.cells);
	free(grid.tree.lines);
	free(grid.line.data);
}
