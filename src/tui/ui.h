/* SPDX-License-Identifier: GPL-2.0 */
/* The state of top's screen: the user's choices, and the view that results from them. */
#pragma once

#include "cli/config.h"
#include "tui/player.h"
#include "tui/scroll.h"
#include "view/layout.h"
#include "view/tree.h"

#define MAX_TYPED 256

/* The screen is in exactly one of these. */
enum mode {
	MODE_TABLE,
	MODE_DETAIL,
	MODE_HELP,
	MODE_SORT,    /* a menu */
	MODE_CLASSES, /* a menu */
	MODE_FILTER,  /* a prompt */
	MODE_SAVE,    /* a prompt */
};

struct ui;

/* What a key or a click does. */
typedef void action_fn(struct ui *ui, int argument);

/* A clickable area of the screen. */
struct hotspot {
	struct box box;
	action_fn *action;
	int argument;
};

/* Identifies the selected line across rebuilds of the view. work is NULL if there is none. */
struct selection {
	const struct work *work;
	int cpu;
	enum line_kind kind;
};

/* What a key has asked for, but is not being traced yet. */
struct trace_request {
	unsigned int classes;
	unsigned int splits;
	bool toggles_profiles;
};

struct ui {
	struct player *player;
	const struct config *config;
	enum mode mode;
	enum mode main_mode; /* the table or the detail: where other modes go back to */
	bool done;
	struct trace_request request; /* zero if there is none */

	/*
	 * The player's scope, with only the classes and splits that are on. Its lists are borrowed.
	 */
	struct scope scope;
	struct order order;
	char filter[MAX_TYPED];
	char path[MAX_TYPED];

	struct layout layout;
	int widths[MAX_COLUMNS]; /* they only grow, so that columns hold still */
	struct view view;
	struct tree tree; /* the lines of the view that pass the typed filter */
	struct selection selection;
	int cursor; /* the selected line, or NO_LINE */
	int choice; /* in a menu */

	char message[2 * MAX_TYPED];
	uint64_t message_until_ns;

	/* Set while drawing. */
	struct scroll table, page, menu;
	bool page_alone; /* the detail has left no room for the table */
	int bar_scale;	 /* the percentage that a full bar stands for */
	struct hotspot *hotspots;
	size_t nr_hotspots;
};

/* Reports wrong usage itself, as -EINVAL. */
int ui_init(struct ui *ui, struct player *player, const struct config *config);
void ui_free(struct ui *ui);

/* The latest interval, or the sum since the start. */
const struct interval *ui_interval(const struct ui *ui);

/* The classes that are turned on, and that the player has. */
unsigned int ui_classes(const struct ui *ui);

/* history_read(), for a row of the view. */
void ui_history(const struct ui *ui, const struct row *row, float *fractions, int count);

/* Call after a change to the player or the filter. */
void ui_rebuild(struct ui *ui);

/* Call after a change to the scope or the order. */
void ui_rearrange(struct ui *ui);

/* The line is kept in range. NO_LINE selects nothing. */
void ui_select(struct ui *ui, int line);

/* Where in the layout the column is that rows are sorted by. */
size_t ui_sort_column(const struct ui *ui);

/* The work with all its splits summed, with a reference for the caller. */
const struct work *ui_whole_work(const struct ui *ui, const struct work *work);
bool ui_is_same_work(const struct ui *ui, const struct work *a, const struct work *b);

/* Puts a message in place of the keys, for a few seconds. */
PRINTF_LIKE(2) void ui_say(struct ui *ui, const char *format, ...);

/* Makes the text that the pen has drawn since column left clickable. */
void ui_add_hotspot(struct ui *ui, const struct pen *pen, int left, action_fn *action,
		    int argument);
