// SPDX-License-Identifier: GPL-2.0
#include "tui/screen.h"

#include <curses.h>

#include "tui/draw.h"
#include "tui/terminal.h"
#include "util/base.h"

#define LINES_FOR_TOTALS 8
#define LINES_FOR_CPU_BARS 14
#define LINES_FOR_CPU_TIME 18
#define LINES_FOR_SPACING 20
#define LINES_FOR_TITLE_GAP 26
#define LINES_FOR_TABLE_AND_DETAIL 48
#define DETAIL_LINES 27

static void skip_line(struct pen *pen)
{
	if (LINES >= LINES_FOR_SPACING)
		pen_newline(pen);
}

static struct box below(const struct pen *pen)
{
	return (struct box){ pen->y, pen->box.left, pen->box.bottom, pen->box.right };
}

static void draw_header(struct ui *ui, struct pen *pen)
{
	if (ui->player->seq < 0)
		return;
	/* The line of filters takes this blank line's place, so the table does not jump. */
	if (LINES >= LINES_FOR_TITLE_GAP && pen->y == 1)
		pen_newline(pen);
	if (LINES >= LINES_FOR_TOTALS)
		totals_draw(ui, pen);
	if (LINES >= LINES_FOR_CPU_TIME)
		cpu_time_draw(ui, pen);
	if (LINES >= LINES_FOR_CPU_BARS)
		cpu_bars_draw(ui, pen, MAX(LINES / 5, 4));
	stuck_draw(ui, pen, MAX(LINES / 8, 1));
	skip_line(pen);
}

static bool draw_figures(struct ui *ui, struct pen *pen)
{
	bool detail = ui->main_mode == MODE_DETAIL;
	struct box table, page;

	ui->page_alone = detail && LINES < LINES_FOR_TABLE_AND_DETAIL;
	if (ui->page_alone)
		return detail_draw(ui, below(pen));
	draw_header(ui, pen);
	table = page = below(pen);
	if (detail) {
		page.top = MAX(page.bottom - DETAIL_LINES, table.top + 5);
		table.bottom = page.top - 1;
	}
	table_draw(ui, table);
	return !detail || detail_draw(ui, page);
}

static bool compose(struct ui *ui)
{
	struct box body = { 0, 0, LINES - 1, COLS };
	struct pen pen = pen_in(body);
	bool settled;

	erase();
	ui->nr_hotspots = 0;
	title_draw(ui, &pen);
	filters_draw(ui, &pen);
	if (ui->mode == MODE_HELP) {
		skip_line(&pen);
		settled = help_draw(ui, below(&pen));
	} else {
		settled = draw_figures(ui, &pen);
	}
	if (ui->mode != ui->main_mode)
		ui->nr_hotspots = 0;
	if (ui->mode == MODE_SORT || ui->mode == MODE_CLASSES)
		menu_draw(ui, body);
	pen = pen_in((struct box){ LINES - 1, 0, LINES, COLS });
	footer_draw(ui, &pen);
	return settled;
}

void screen_draw(struct ui *ui)
{
	if (ui->player->changed)
		ui_rebuild(ui);
	if (!compose(ui))
		compose(ui);
	terminal_refresh();
}
