// SPDX-License-Identifier: GPL-2.0
#include "tui/ui.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/describe.h"
#include "view/filter.h"

/* A row that goes quiet stays for this many intervals. */
#define FADE_INTERVALS 10
#define MESSAGE_NS (4 * NS_PER_S)

const struct interval *ui_interval(const struct ui *ui)
{
	return ui->player->wants_sum ? &ui->player->sum : &ui->player->latest;
}

unsigned int ui_classes(const struct ui *ui)
{
	return ui->scope.classes & ui->player->classes;
}

void ui_history(const struct ui *ui, const struct row *row, float *fractions, int count)
{
	history_read(player_history(ui->player, ui->scope.by), row, ui->player->seq, fractions,
		     count);
}

const struct work *ui_whole_work(const struct ui *ui, const struct work *work)
{
	return work_under(work, ui->scope.by & BY_SUMS);
}

/* Adds an empty row to the view, unless the work already has one. */
static void keep_row(const struct work *work, int cpu, void *context)
{
	struct ui *ui = context;

	if (filter_work(&ui->scope, work))
		interval_row(&ui->view.interval, work, cpu);
}

static void keep_quiet_rows(struct ui *ui)
{
	const struct interval *interval = &ui->view.interval;

	history_visit_quiet(player_history(ui->player, ui->scope.by), ui->player->seq,
			    FADE_INTERVALS, keep_row, ui);
	for (size_t i = 0; i < interval->nr_flights; i++) {
		const struct flight *flight = &interval->flights[i];
		const struct work *work = ui_whole_work(ui, flight->work);

		if (flight_is_stuck(flight))
			keep_row(work, ui->scope.by & BY_CPU ? flight->cpu : ALL_CPUS, ui);
		work_release(work);
	}
	if (ui->cursor != NO_LINE)
		keep_row(ui->selection.work, ui->selection.cpu, ui);
}

/* Frees the text, which may be NULL. */
static bool is_within(const char *filter, char *text)
{
	bool found = text && strcasestr(text, filter);

	free(text);
	return found;
}

static bool work_matches(const char *filter, const struct work *work)
{
	for_each_key(key, BY_BLAME)
		if (is_within(filter, describe_value(work, key)) ||
		    is_within(filter, describe_exact_value(work, key)))
			return true;
	return is_within(filter, describe_work(work)) ||
	       !strcasecmp(filter, class_name(work->class)) ||
	       (work->name && filter_matches(filter, work));
}

/*
 * Keeps the lines that match, with all the parts of a matching work and the parent of a matching
 * part.
 */
static void filter_lines(struct tree *tree, const char *filter)
{
	struct tree_line *lines = tree->lines;
	size_t kept = 0;

	for (size_t i = 0; i < tree->nr_lines;) {
		bool whole = work_matches(filter, lines[i].row->work);
		size_t root = kept;

		lines[kept++] = lines[i++];
		for (; i < tree->nr_lines && lines[i].kind != LINE_ROOT; i++)
			if (whole || work_matches(filter, lines[i].row->work))
				lines[kept++] = lines[i];
		if (kept > root + 1)
			lines[kept - 1].last = true;
		else if (!whole)
			kept = root;
	}
	tree->nr_lines = kept;
}

bool ui_is_same_work(const struct ui *ui, const struct work *a, const struct work *b)
{
	const struct work *whole_a = ui_whole_work(ui, a), *whole_b = ui_whole_work(ui, b);
	bool same = whole_a == whole_b;

	work_release(whole_a);
	work_release(whole_b);
	return same;
}

/* The selected line; or, when rows have just been split or joined, the first of that work. */
static int find_selection(const struct ui *ui)
{
	const struct selection *wanted = &ui->selection;
	const struct tree_line *lines = ui->tree.lines;

	for (size_t i = 0; i < ui->tree.nr_lines; i++)
		if (lines[i].row->work == wanted->work && lines[i].row->cpu == wanted->cpu &&
		    lines[i].kind == wanted->kind)
			return (int)i;
	for (size_t i = 0; i < ui->tree.nr_lines; i++)
		if (ui_is_same_work(ui, lines[i].row->work, wanted->work))
			return (int)i;
	return NO_LINE;
}

void ui_select(struct ui *ui, int line)
{
	work_release(ui->selection.work);
	ui->selection.work = NULL;
	ui->cursor = MIN(line, (int)ui->tree.nr_lines - 1);
	if (ui->cursor != NO_LINE) {
		const struct tree_line *chosen = &ui->tree.lines[ui->cursor];

		ui->selection = (struct selection){ work_hold(chosen->row->work), chosen->row->cpu,
						    chosen->kind };
	}
}

void ui_rebuild(struct ui *ui)
{
	free(ui->tree.lines);
	view_free(&ui->view);
	view_gather(&ui->view, ui_interval(ui), &ui->scope);
	keep_quiet_rows(ui);
	view_sort(&ui->view, &ui->order);
	ui->tree = tree_of(&ui->view, true);
	if (*ui->filter)
		filter_lines(&ui->tree, ui->filter);
	ui_select(ui, ui->selection.work ? find_selection(ui) : NO_LINE);
	if (ui->cursor == NO_LINE && ui->main_mode == MODE_DETAIL) {
		ui->mode = ui->mode == MODE_DETAIL ? MODE_TABLE : ui->mode;
		ui->main_mode = MODE_TABLE;
	}
	ui->player->changed = false;
}

size_t ui_sort_column(const struct ui *ui)
{
	int index = layout_index(&ui->layout, ui->order.keys[0].column.id);

	return index < 0 ? ui->layout.nr_columns : (size_t)index;
}

/* The column that rows are sorted by is always on the screen. */
static void pin_sort_column(struct ui *ui)
{
	struct layout *layout = &ui->layout;
	size_t i = ui_sort_column(ui);

	if (i == MAX_COLUMNS)
		return;
	layout->columns[i] = ui->order.keys[0].column;
	layout->ranks[i] = 0;
	layout->nr_columns = MAX(layout->nr_columns, i + 1);
}

static int make_layout(struct ui *ui)
{
	struct layout_request request = {
		.style = STYLE_RATES,
		.fields = &ui->config->fields,
		.sort = &ui->config->sort,
	};
	struct layout layout;
	int err = layout_init(&layout, &request, &ui->scope);

	if (!err)
		ui->layout = layout;
	return err;
}

void ui_rearrange(struct ui *ui)
{
	/* If -F names a column that is now empty, keep the old layout and hide the error. */
	if (make_layout(ui))
		ui->message_until_ns = 0;
	pin_sort_column(ui);
	memset(ui->widths, 0, sizeof(ui->widths));
	ui->nr_hotspots = 0;
	/*
	 * If the splits have changed, keep_quiet_rows() must not bring back the old selected row.
	 */
	if (ui->player->by != ui->scope.by)
		ui->cursor = NO_LINE;
	ui->player->by = ui->scope.by;
	ui_rebuild(ui);
}

int ui_init(struct ui *ui, struct player *player, const struct config *config)
{
	int err;

	*ui = (struct ui){
		.player = player, .config = config, .scope = player->scope, .cursor = NO_LINE
	};
	err = make_layout(ui);
	if (err)
		return err;
	/*
	 * As when live, rows start unsplit without --by, even if a file has splits. Keys show them.
	 */
	if (!config->given[OPT_BY])
		ui->scope.by &= ~(BY_CPU | BY_BLAME);
	ui->order = ui->layout.order;
	if (!config->sort.count) {
		ui->order = (struct order){ .nr_keys = 1 };
		ui->order.keys[0].column = *column_at(COL_PERCENT);
	}
	ui_rearrange(ui);
	return 0;
}

void ui_free(struct ui *ui)
{
	work_release(ui->selection.work);
	free(ui->tree.lines);
	view_free(&ui->view);
	free(ui->hotspots);
}

void ui_say(struct ui *ui, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(ui->message, sizeof(ui->message), format, args);
	va_end(args);
	ui->message_until_ns = clock_ns(CLOCK_MONOTONIC) + MESSAGE_NS;
}

void ui_add_hotspot(struct ui *ui, const struct pen *pen, int left, action_fn *action, int argument)
{
	if (pen->y >= pen->box.top && pen->y < pen->box.bottom)
		*APPEND(ui->hotspots, ui->nr_hotspots) =
			(struct hotspot){ { pen->y, left, pen->y + 1, pen->x }, action, argument };
}
