// SPDX-License-Identifier: GPL-2.0
#include "tui/actions.h"

#include <ctype.h>
#include <curses.h>
#include <stdlib.h>
#include <string.h>

#include "tui/menu.h"
#include "tui/save.h"
#include "util/base.h"
#include "view/filter.h"
#include "view/units.h"

static const unsigned int periods_ms[] = { 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000 };

void act_quit(struct ui *ui, UNUSED int argument)
{
	ui->done = true;
}

void act_redraw(UNUSED struct ui *ui, UNUSED int argument)
{
	clearok(curscr, true);
}

void act_enter_mode(struct ui *ui, int mode)
{
	if (mode == MODE_DETAIL && ui->cursor == NO_LINE)
		ui_select(ui, ui->table.first);
	if (mode == MODE_DETAIL && ui->cursor == NO_LINE)
		return;
	if (mode == MODE_TABLE || mode == MODE_DETAIL)
		ui->main_mode = mode;
	if (mode == MODE_SAVE)
		save_suggest(ui);
	ui->mode = mode;
	ui->choice = menu_first_choice(ui);
	ui->page.first = ui->menu.first = 0;
}

static void sort_by(struct ui *ui, const struct column *column)
{
	if (column_check(column, &ui->scope))
		return;
	ui->order = (struct order){ .keys[0].column = *column, .nr_keys = 1 };
	ui_rearrange(ui);
}

void act_accept(struct ui *ui, UNUSED int argument)
{
	struct column column;

	if (ui->mode == MODE_SORT && menu_sort_column(ui, ui->choice, &column))
		sort_by(ui, &column);
	if (ui->mode == MODE_SAVE)
		save_interval(ui);
	if (ui->mode == MODE_CLASSES)
		act_toggle_class(ui, ui->choice);
	else
		act_enter_mode(ui, ui->main_mode);
}

void act_back(struct ui *ui, UNUSED int argument)
{
	if (ui->mode == MODE_FILTER || (ui->mode == MODE_TABLE && *ui->filter)) {
		*ui->filter = '\0';
		ui_rebuild(ui);
	} else if (ui->mode == MODE_TABLE) {
		ui_select(ui, NO_LINE);
		ui->table.first = 0;
	}
	act_enter_mode(ui, ui->mode == MODE_DETAIL ? MODE_TABLE : ui->main_mode);
}

static void move_cursor(struct ui *ui, int lines)
{
	/* With nothing selected, the first move down selects the top line on the screen. */
	int from = ui->cursor == NO_LINE ? ui->table.first - 1 : ui->cursor;

	ui_select(ui, MAX(from + lines, 0));
}

static void scroll_page(struct ui *ui, int lines)
{
	ui->page.first = MAX(MIN((long)ui->page.first + lines, FAR), 0);
}

void act_move(struct ui *ui, int lines)
{
	if (ui->mode == MODE_SORT || ui->mode == MODE_CLASSES)
		ui->choice = MAX(MIN(ui->choice + lines, menu_length(ui) - 1), 0);
	else if (ui->mode == MODE_HELP || (ui->mode == MODE_DETAIL && ui->page_alone))
		scroll_page(ui, lines);
	else
		move_cursor(ui, lines);
}

void act_move_page(struct ui *ui, int pages)
{
	if (ui->mode == MODE_HELP || ui->mode == MODE_DETAIL)
		scroll_page(ui, pages * MAX(ui->page.height - 1, 1));
	else if (ui->mode == MODE_SORT || ui->mode == MODE_CLASSES)
		act_move(ui, pages * ui->menu.height);
	else
		act_move(ui, pages * ui->table.height);
}

void act_pick_line(struct ui *ui, int line)
{
	if (line == ui->cursor)
		act_enter_mode(ui, MODE_DETAIL);
	ui_select(ui, line);
}

void act_pick_item(struct ui *ui, int item)
{
	ui->choice = item;
	act_accept(ui, 0);
}

void act_open_stuck(struct ui *ui, int index)
{
	const struct interval *interval = &ui->view.interval;
	const struct flight *flight;

	while ((size_t)index < interval->nr_flights && !flight_is_stuck(&interval->flights[index]))
		index++;
	if ((size_t)index >= interval->nr_flights) {
		ui_say(ui, "Nothing is stuck.");
		return;
	}
	flight = &interval->flights[index];
	ui_select(ui, NO_LINE);
	ui->selection =
		(struct selection){ ui_whole_work(ui, flight->work), flight->cpu, LINE_ROOT };
	*ui->filter = '\0';
	ui_rebuild(ui);
	act_enter_mode(ui, MODE_DETAIL);
}

void act_reverse(struct ui *ui, UNUSED int argument)
{
	ui->order.keys[0].reversed ^= true;
	ui_rebuild(ui);
}

void act_sort_column(struct ui *ui, int index)
{
	if ((size_t)index == ui_sort_column(ui))
		act_reverse(ui, 0);
	else
		sort_by(ui, &ui->layout.columns[index]);
}

void act_sort_next(struct ui *ui, int direction)
{
	size_t count = ui->layout.nr_columns;

	sort_by(ui, &ui->layout.columns[(ui_sort_column(ui) + count + direction) % count]);
}

/*
 * Loading a tracer takes a noticeable time, so this only leaves a request and a message. The main
 * loop draws the message, and then calls actions_start_tracing().
 */
static void request_tracing(struct ui *ui, unsigned int classes, unsigned int splits)
{
	ui->request = (struct trace_request){ .classes = classes, .splits = splits };
	if (!player_is_replay(ui->player))
		ui_say(ui, "Starting to trace %s...",
		       classes ? class_name(__builtin_ctz(classes)) : "sources and tasks");
}

void actions_start_tracing(struct ui *ui)
{
	struct trace_request request = ui->request;

	ui->request = (struct trace_request){ 0 };
	ui->message_until_ns = 0;
	if (request.toggles_profiles) {
		ui->player->ops->set_profiles(ui->player, !ui->player->latest.scope.sampling.on);
		return;
	}
	if (ui->player->ops->trace_more(ui->player, request.classes, request.splits))
		return;
	/* The detail shows every split that is traced, so the table need not be split for it. */
	if (ui->mode == MODE_DETAIL && (request.splits & BY_BLAME))
		return;
	ui->scope.classes |= request.classes | companion_classes(request.classes);
	ui->scope.by |= request.splits;
	ui_rearrange(ui);
}

void act_toggle_class(struct ui *ui, int class)
{
	struct player *player = ui->player;
	/* As with --irq, threaded handlers go with their interrupts. */
	unsigned int bits = CLASS_BIT(class) | companion_classes(CLASS_BIT(class));
	bool shown = ui_classes(ui) & CLASS_BIT(class);
	unsigned int classes = shown ? ui->scope.classes & ~bits : ui->scope.classes | bits;

	if (shown && !(classes & player->classes)) {
		ui_say(ui, "%s is the only class that is shown.", class_name(class));
		return;
	}
	if (!(player->classes & CLASS_BIT(class))) {
		request_tracing(ui, CLASS_BIT(class), 0);
		return;
	}
	ui->scope.classes = classes;
	ui_rearrange(ui);
}

static void toggle_splits(struct ui *ui, unsigned int splits)
{
	ui->scope.by = ui->scope.by & splits ? ui->scope.by & ~splits : ui->scope.by | splits;
	ui_rearrange(ui);
}

void act_toggle_cpus(struct ui *ui, UNUSED int argument)
{
	if (ui->player->splits & BY_CPU)
		toggle_splits(ui, BY_CPU);
	else
		request_tracing(ui, 0, BY_CPU);
}

void act_toggle_blame(struct ui *ui, UNUSED int argument)
{
	if (ui->player->splits & BY_BLAME)
		toggle_splits(ui, ui->player->splits & BY_BLAME);
	else
		request_tracing(ui, 0, BY_TASK | (ui->scope.delay ? BY_SOURCE : 0));
}

/* From the table it always shows the profile. In the detail, it turns sampling off again. */
void act_toggle_profile(struct ui *ui, UNUSED int argument)
{
	bool is_on = ui->player->latest.scope.sampling.on;

	ui->request.toggles_profiles = !is_on || ui->mode == MODE_DETAIL;
	act_enter_mode(ui, MODE_DETAIL);
	if (ui->request.toggles_profiles && !player_is_replay(ui->player))
		ui_say(ui, is_on ? "Stopping the profiler..." : "Starting the profiler...");
}

void act_toggle_sum(struct ui *ui, UNUSED int argument)
{
	ui->player->wants_sum ^= true;
	ui_rearrange(ui);
}

void act_restart_sum(struct ui *ui, UNUSED int argument)
{
	ui->player->restarts_sum = ui->player->wants_sum = true;
	ui_rearrange(ui);
	ui_say(ui, "The total starts again with the next interval.");
}

void act_pause(struct ui *ui, UNUSED int argument)
{
	ui->player->paused ^= true;
	if (!ui->player->paused)
		ui->player->due_ns = 0;
}

void act_change_rate(struct ui *ui, int direction)
{
	struct player *player = ui->player;
	uint64_t old_ns = player->period_ns;

	/* The loop runs from the farthest period to the nearest, so the nearest one wins. */
	for (size_t i = 0; i < ARRAY_SIZE(periods_ms); i++) {
		uint64_t ns =
			periods_ms[direction > 0 ? ARRAY_SIZE(periods_ms) - 1 - i : i] * NS_PER_MS;

		if (direction > 0 ? ns > old_ns : ns < old_ns)
			player->period_ns = ns;
	}
	player->due_ns = MIN(player->due_ns, clock_ns(CLOCK_MONOTONIC) + player->period_ns);
	ui_say(ui, "Refreshing every %s.", format_ns(NUMBER_BUFFER, player->period_ns));
}

void act_seek(struct ui *ui, int count)
{
	ui->player->paused = true;
	ui->player->ops->seek(ui->player, count);
}

static char *typed_text(struct ui *ui)
{
	return ui->mode == MODE_FILTER ? ui->filter : ui->path;
}

void act_type(struct ui *ui, int byte)
{
	char *text = typed_text(ui);
	size_t length = strlen(text);

	if (length + 1 < MAX_TYPED) {
		text[length] = (char)byte;
		text[length + 1] = '\0';
	}
	ui->player->changed |= ui->mode == MODE_FILTER;
}

void act_erase(struct ui *ui, int count)
{
	char *text = typed_text(ui);
	size_t length = strlen(text);

	/* Erase bytes up to and including the first byte of each UTF-8 character. */
	while (length && count)
		count -= (text[--length] & 0xc0) != 0x80;
	text[length] = '\0';
	ui->player->changed |= ui->mode == MODE_FILTER;
}
