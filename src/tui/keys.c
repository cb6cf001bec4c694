// SPDX-License-Identifier: GPL-2.0
#include "tui/keys.h"

#include <curses.h>
#include <limits.h>

#include "tui/actions.h"
#include "util/base.h"

#define WHEEL_LINES 3

/* Where a key works: in some modes, and perhaps only under one of the last three conditions. */
enum {
	TABLE = 1 << MODE_TABLE,
	DETAIL = 1 << MODE_DETAIL,
	HELP = 1 << MODE_HELP,
	SORT = 1 << MODE_SORT,
	CLASSES = 1 << MODE_CLASSES,
	FILTER = 1 << MODE_FILTER,
	SAVE = 1 << MODE_SAVE,
	FIGURES = TABLE | DETAIL,
	POPUP = HELP | SORT | CLASSES,
	PROMPT = FILTER | SAVE,
	ANY = FIGURES | POPUP | PROMPT,
	LIVE = 1 << 16,
	REPLAY = 1 << 17,
	CLEARABLE = 1 << 18, /* a filter is typed, or a row is selected */
};

/* The first binding that applies wins. The bottom line shows captions in this order. */
/* clang-format off */
static const struct binding bindings[] = {
	{ { KEY_ESCAPE, '\n', 'q', KEY_BACKSPACE }, DETAIL | HELP, act_back, 0, NULL, "Back" },
	{ { '?', 'h', KEY_F(1) }, FIGURES, act_enter_mode, MODE_HELP, "this help", "Help" },
	{ { 'f' }, DETAIL, act_toggle_profile, 0, NULL, "Profile" },
	{ { 'q', KEY_F(10) }, TABLE, act_quit, 0, "quit", "Quit" },
	{ { KEY_ESCAPE }, TABLE | CLEARABLE, act_back, 0, NULL, "Clear" },
	{ { '\n' }, TABLE, act_enter_mode, MODE_DETAIL, "the selected work in detail", "Detail" },
	{ { '\n' }, SORT, act_accept, 0, NULL, "Sort" },
	{ { ' ', '\n' }, CLASSES, act_accept, 0, NULL, "On or off" },
	{ { '\n' }, FILTER, act_accept, 0, NULL, "Keep" },
	{ { '\n' }, SAVE, act_accept, 0, NULL, "Save" },
	{ { KEY_ESCAPE }, PROMPT, act_back, 0, NULL, "Cancel" },
	{ { KEY_ESCAPE, 'q' }, SORT | CLASSES, act_back, 0, NULL, "Close" },
	{ { KEY_ESCAPE }, TABLE, act_back, 0, "back; clear filter, selection", NULL },
	{ { KEY_LEFT, '[' }, FIGURES | REPLAY, act_seek, -1, "the interval before", "Earlier" },
	{ { KEY_RIGHT, ']' }, FIGURES | REPLAY, act_seek, 1, "the interval after", "Later" },
	{ { '{' }, FIGURES | REPLAY, act_seek, -FAR, "the first interval", NULL },
	{ { '}' }, FIGURES | REPLAY, act_seek, FAR, "the last interval", NULL },
	{ { '/', KEY_F(4), KEY_F(3), '\\' }, TABLE, act_enter_mode, MODE_FILTER, "filter by name", "Filter" },
	{ { 's', KEY_F(6) }, TABLE, act_enter_mode, MODE_SORT, "sort by any column", "Sort" },
	{ { '<', ',' }, TABLE, act_sort_next, -1, "sort by the column before", NULL },
	{ { '>', '.' }, TABLE, act_sort_next, 1, "sort by the column after", NULL },
	{ { 'r', 'I' }, TABLE, act_reverse, 0, "reverse the order", NULL },
	{ { 'k', KEY_F(2) }, FIGURES, act_enter_mode, MODE_CLASSES, "turn classes on and off", "Classes" },
	{ { '1' }, FIGURES | CLASSES, act_toggle_class, CLASS_IRQ, "irq on or off", NULL },
	{ { '2' }, FIGURES | CLASSES, act_toggle_class, CLASS_SOFTIRQ, "softirq on or off", NULL },
	{ { '3' }, FIGURES | CLASSES, act_toggle_class, CLASS_WORKQUEUE, "workqueue on or off", NULL },
	{ { 'c' }, FIGURES, act_toggle_cpus, 0, "a row for each CPU", "CPUs" },
	{ { 't' }, FIGURES, act_toggle_sum, 0, "interval, or since the start", "Total" },
	{ { 'z' }, FIGURES | LIVE, act_restart_sum, 0, "add up from now", NULL },
	{ { 'b' }, FIGURES, act_toggle_blame, 0, "split by source and task", "Blame" },
	{ { 'f' }, FIGURES, act_toggle_profile, 0, "its functions and waits", NULL },
	{ { ' ', 'p', 'Z' }, FIGURES, act_pause, 0, "pause, or go on", "Pause" },
	{ { 'w' }, FIGURES, act_enter_mode, MODE_SAVE, "save as JSON", "Save" },
	{ { '+', '=' }, FIGURES, act_change_rate, -1, "refresh more often", "Faster" },
	{ { '-', '_' }, FIGURES, act_change_rate, 1, "refresh less often", "Slower" },
	{ { '!' }, FIGURES, act_open_stuck, 0, "the stuck work in detail", NULL },
	{ { KEY_UP }, ANY, act_move, -1, "a line up", NULL },
	{ { KEY_DOWN }, ANY, act_move, 1, "a line down", NULL },
	{ { KEY_PPAGE }, ANY, act_move_page, -1, "a page up", NULL },
	{ { KEY_NPAGE }, ANY, act_move_page, 1, "a page down", NULL },
	{ { KEY_HOME, 'g' }, FIGURES | POPUP, act_move, -FAR, "to the top", NULL },
	{ { KEY_END, 'G' }, FIGURES | POPUP, act_move, FAR, "to the bottom", NULL },
	{ { KEY_CONTROL('l') }, ANY, act_redraw, 0, "redraw the screen", NULL },
	{ { KEY_F(10) }, ANY, act_quit, 0, NULL, NULL },
	{ { '?', 'h', KEY_F(1) }, HELP, act_back, 0, NULL, NULL },
	{ { KEY_WHEEL_UP }, ANY, act_move, -WHEEL_LINES, NULL, NULL },
	{ { KEY_WHEEL_DOWN }, ANY, act_move, WHEEL_LINES, NULL, NULL },
	{ { KEY_BACKSPACE }, PROMPT, act_erase, 1, NULL, NULL },
	{ { KEY_CONTROL('u') }, PROMPT, act_erase, FAR, NULL, NULL },
};

static const struct {
	int key;
	const char *name;
} names[] = {
	{ '\n', "Enter" }, { ' ', "Space" }, { KEY_ESCAPE, "Esc" },
	{ KEY_UP, "Up" }, { KEY_DOWN, "Down" }, { KEY_LEFT, "Left" }, { KEY_RIGHT, "Right" },
	{ KEY_PPAGE, "PgUp" }, { KEY_NPAGE, "PgDn" }, { KEY_HOME, "Home" }, { KEY_END, "End" },
	{ KEY_F(1), "F1" }, { KEY_F(2), "F2" }, { KEY_F(3), "F3" }, { KEY_F(4), "F4" },
	{ KEY_F(6), "F6" }, { KEY_F(10), "F10" },
};
/* clang-format on */

const struct binding *binding_at(size_t index)
{
	return index < ARRAY_SIZE(bindings) ? &bindings[index] : NULL;
}

bool binding_applies(const struct binding *binding, const struct ui *ui, enum mode mode)
{
	unsigned int unmet = (player_is_replay(ui->player) ? LIVE : REPLAY) |
			     (*ui->filter || ui->cursor != NO_LINE ? 0 : CLEARABLE);

	return (binding->where & (1U << mode)) && !(binding->where & unmet);
}

const char *keys_name(int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].key == key)
			return names[i].name;
	return keyname(key);
}

static const struct binding *find_binding(const struct ui *ui, int key)
{
	for (const struct binding *binding = bindings; binding < bindings + ARRAY_SIZE(bindings);
	     binding++)
		for (int i = 0; i < MAX_KEYS && binding->keys[i]; i++)
			if (binding->keys[i] == key && binding_applies(binding, ui, ui->mode))
				return binding;
	return NULL;
}

/* What was drawn last is on top. */
static void click(struct ui *ui, int y, int x)
{
	for (size_t i = ui->nr_hotspots; i--;) {
		const struct hotspot *spot = &ui->hotspots[i];

		if (y == spot->box.top && x >= spot->box.left && x < spot->box.right) {
			spot->action(ui, spot->argument);
			return;
		}
	}
}

void keys_handle(struct ui *ui, const struct input *input)
{
	const struct binding *binding = find_binding(ui, input->key);

	if (binding || input->key == KEY_CLICK)
		ui->message_until_ns = 0;
	/* Several keys may arrive before a redraw, and each must see the effect of the last. */
	if (binding && ui->player->changed)
		ui_rebuild(ui);
	if (binding)
		binding->action(ui, binding->argument);
	else if (input->key == KEY_CLICK)
		click(ui, input->y, input->x);
	else if (((1U << ui->mode) & PROMPT) && input->key >= ' ' && input->key <= UCHAR_MAX)
		act_type(ui, input->key);
}
