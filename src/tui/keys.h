/* SPDX-License-Identifier: GPL-2.0 */
/* The table of key bindings, which drives input, the help page and the bottom line. */
#pragma once

#include "tui/terminal.h"
#include "tui/ui.h"

#define MAX_KEYS 4

struct binding {
	int keys[MAX_KEYS];
	unsigned int where; /* private */
	action_fn *action;
	int argument;
	const char *help;    /* NULL if another binding's covers it */
	const char *caption; /* for the bottom line, or NULL */
};

/* NULL past the last. */
const struct binding *binding_at(size_t index);

/* Whether it does anything in this mode, with this player. */
bool binding_applies(const struct binding *binding, const struct ui *ui, enum mode mode);

/* The name of a key, as it is printed on the keyboard. */
const char *keys_name(int key);

void keys_handle(struct ui *ui, const struct input *input);
