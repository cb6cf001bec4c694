// SPDX-License-Identifier: GPL-2.0
#include "format/table/diff.h"

#include <math.h>
#include <stdlib.h>

#include "format/table/profile.h"
#include "format/table/style.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/describe.h"
#include "view/units.h"

#define CHANGE NR_SIDES
#define NR_CELLS (CHANGE + 1)
#define MORE "\033[31m"
#define LESS "\033[32m"
/* Two runs of the same load differ by about this much, so less is not coloured. */
#define NOTABLE_CHANGE 0.1

static const char *const cell_headings[NR_CELLS] = { "A", "B", "CHANGE" };

/* One column of one pair. A text column has only the first. */
struct cells {
	char *texts[NR_CELLS];
	const char *style; /* of the text, or of the change */
};

struct grid {
	const struct output *output;
	struct cells *cells; /* a pair at a time */
	int widths[MAX_COLUMNS][NR_CELLS];
	struct slot slots[MAX_COLUMNS];
	size_t nr_slots;
	struct buffer line;
};

/* "+25 %", or "x12" where a percentage would be hard to read. */
static char *describe_change(long double before, long double after)
{
	long double percent = roundl(100 * (after - before) / before);

	if (before == after || percent == 0)
		return xstrdup("0 %");
	if (!isfinite(percent))
		return xstrdup("-");
	if (percent >= 900)
		return xasprintf("x%s", format_scaled(NUMBER_BUFFER, (double)(after / before)));
	return xasprintf("%+.0Lf %%", percent);
}

static void fill_figure(struct cells *cells, const struct comparison *comparison,
			const struct pair *pair, const struct column *column)
{
	long double before = pair_number(comparison, pair, BEFORE, column);
	long double after = pair_number(comparison, pair, AFTER, column);
	bool known = !isnan(after - before), in_both = pair->rows[BEFORE] && pair->rows[AFTER];

	for (enum side side = 0; side < NR_SIDES; side++)
		cells->texts[side] =
			pair->rows[side]
				? cell_format(column, &comparison->views[side], pair->rows[side])
				: xstrdup("-");
	cells->texts[CHANGE] =
		known && !in_both ? xstrdup(pair_status(pair)) : describe_change(before, after);
	cells->style = DIM;
	if (known && fabsl(after - before) > NOTABLE_CHANGE * before)
		cells->style = after > before ? MORE : LESS;
}

static void fill_text(struct cells *cells, const struct comparison *comparison,
		      const struct pair *pair, const struct column *column)
{
	const struct row *row = pair_row(pair, pair_side(pair));

	cells->texts[0] = cell_format(column, &comparison->views[pair_side(pair)], row);
	cells->style = column->id == COL_CLASS ? class_color(row->work->class) : PLAIN;
}

static int fill_column(struct grid *grid, const struct comparison *comparison, size_t index)
{
	const struct layout *layout = grid->output->layout;
	const struct column *column = &layout->columns[index];
	int *widths = grid->widths[index], width = 0;

	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		struct cells *cells = &grid->cells[i * layout->nr_columns + index];

		(column->unit == UNIT_TEXT ? fill_text : fill_figure)(
			cells, comparison, &comparison->pairs[i], column);
		for (int k = 0; k < NR_CELLS && cells->texts[k]; k++)
			widths[k] = MAX(widths[k], text_width(cells->texts[k]));
	}
	if (column->unit == UNIT_TEXT)
		return widths[0];
	/* The first cell has a space before it too, which sets the groups apart. */
	for (int k = 0; k < NR_CELLS; k++) {
		widths[k] = MAX(widths[k], text_width(cell_headings[k])) + (k ? COLUMN_GAP : 1);
		width += widths[k];
	}
	widths[0] += MAX(text_width(column->heading) - width, 0);
	return MAX(width, text_width(column->heading));
}

static void put_cells(struct grid *grid, const struct slot *slot, const struct cells *cells,
		      const char *style)
{
	bool color = grid->output->color;

	if (grid->output->layout->columns[slot->index].unit == UNIT_TEXT) {
		char *cut = cell_cut(&grid->output->layout->columns[slot->index], cells->texts[0],
				     slot->width);

		table_put(&grid->line, color, cells->style, cut, -slot->width);
		free(cut);
	} else {
		for (int k = 0; k < NR_CELLS; k++)
			table_put(&grid->line, color, k == CHANGE ? cells->style : style,
				  cells->texts[k], grid->widths[slot->index][k]);
	}
	buffer_pad(&grid->line, COLUMN_GAP);
}

static void print_headings(struct grid *grid)
{
	const struct column *columns = grid->output->layout->columns;

	for (const struct slot *slot = grid->slots; slot < grid->slots + grid->nr_slots; slot++) {
		const char *heading =
			columns[slot->index].unit == UNIT_TEXT ? "" : columns[slot->index].heading;
		int indent = (slot->width - text_width(heading) + 1) / 2;

		buffer_pad(&grid->line, indent);
		table_put(&grid->line, grid->output->color, BOLD, heading,
			  indent - slot->width - COLUMN_GAP);
	}
	buffer_write_line(&grid->line, grid->output->file);
	for (const struct slot *slot = grid->slots; slot < grid->slots + grid->nr_slots; slot++) {
		struct cells cells = { .style = BOLD };

		memcpy(cells.texts, cell_headings, sizeof(cells.texts));
		if (columns[slot->index].unit == UNIT_TEXT)
			cells.texts[0] = (char *)slot->heading;
		put_cells(grid, slot, &cells, BOLD);
	}
	buffer_write_line(&grid->line, grid->output->file);
}

static void print_pairs(const struct output *output, const struct comparison *comparison)
{
	size_t nr_columns = output->layout->nr_columns,
	       nr_cells = comparison->nr_pairs * nr_columns;
	struct grid grid = { .output = output, .cells = xcalloc(nr_cells, sizeof(struct cells)) };
	int widths[MAX_COLUMNS];

	for (size_t k = 0; k < nr_columns; k++)
		widths[k] = fill_column(&grid, comparison, k);
	grid.nr_slots =
		layout_fit(output->layout, widths, output->width, output->on_terminal, grid.slots);
	print_headings(&grid);
	for (size_t i = 0; i < comparison->nr_pairs; i++) {
		for (size_t k = 0; k < grid.nr_slots; k++)
			put_cells(&grid, &grid.slots[k],
				  &grid.cells[i * nr_columns + grid.slots[k].index], PLAIN);
		buffer_write_line(&grid.line, output->file);
	}
	for (size_t i = 0; i < nr_cells * NR_CELLS; i++)
		free(grid.cells[i / NR_CELLS].texts[i % NR_CELLS]);
	free(grid.cells);
	free(grid.line.data);
}

static void print_side(const struct output *output, const struct comparison *comparison,
		       enum side side)
{
	const struct interval *run = &comparison->views[side].interval;
	char *filters = describe_filters(&run->scope);

	table_print_text(output, PLAIN, 0, "%s is %s: %s on %s (%s), %d CPUs%s%s.",
			 cell_headings[side], comparison->files[side],
			 format_ns(NUMBER_BUFFER, run->elapsed_ns), run->host, run->kernel,
			 cpus_count(&run->online), *filters ? ", filtered by" : "", filters);
	free(filters);
}

static void print_totals(const struct output *output, const struct view *views)
{
	double before = view_percent(&views[BEFORE], views[BEFORE].total.work_ns);
	double after = view_percent(&views[AFTER], views[AFTER].total.work_ns);
	char *change = describe_change(before, after);

	table_print_text(output, BOLD, 0,
			 "Kernel work went from %.2f %% of one CPU to %.2f %% (%s).", before, after,
			 change);
	free(change);
}

void table_diff(const struct output *output, const struct comparison *comparison)
{
	const struct view *views = comparison->views;

	for (enum side side = 0; side < NR_SIDES; side++)
		print_side(output, comparison, side);
	if (views[BEFORE].total.work_ns || views[AFTER].total.work_ns)
		print_totals(output, views);
	fputc('\n', output->file);
	if (comparison->nr_pairs)
		print_pairs(output, comparison);
	else
		fputs("No work of that kind ran.\n", output->file);
	table_print_function_changes(output, comparison);
	fputc('\n', output->file);
	table_print_losses(output, "A: ", &views[BEFORE].interval);
	table_print_losses(output, "B: ", &views[AFTER].interval);
}
