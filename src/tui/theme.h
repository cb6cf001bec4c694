/* SPDX-License-Identifier: GPL-2.0 */
/* How things look on this terminal: its colours, if any, and the characters that it can draw. */
#pragma once

#include "model/class.h"

/* The number of partial block heights, in eighths of a line, and of heat map colours. */
#define NR_LEVELS 7

/* An ink is a style of text: its colours and attributes. */
enum ink {
	INK_PLAIN,
	INK_STRONG,
	INK_FAINT,
	INK_ACCENT,
	INK_WARNING,
	INK_DANGER,
	INK_BRAND,
	INK_HEADING,
	INK_SORTED,
	INK_SELECTED,
	INK_NOTICE,
	INK_ALARM,
	INK_FIRST_HEAT,
	INK_FIRST_CLASS = INK_FIRST_HEAT + NR_LEVELS,
	NR_INKS = INK_FIRST_CLASS + NR_CLASSES,
};

/* Each is one column wide. */
enum glyph {
	GLYPH_BAR,
	GLYPH_TRACK,
	GLYPH_RULE,
	GLYPH_AXIS_MARK,
	GLYPH_UP,
	GLYPH_DOWN,
	GLYPH_BLOCK,
	GLYPH_BOTTOM_LEFT,
	GLYPH_SIDE,
	GLYPH_TOP_LEFT,
	GLYPH_TOP_RIGHT,
	GLYPH_BOTTOM_RIGHT,
};

/* Call once curses has started. */
void theme_init(void);
void theme_use(enum ink ink);

enum ink class_ink(enum work_class class);
enum ink heat_ink(int level);

const char *glyph(enum glyph name);
const char *level_glyph(int level); /* from 1 to NR_LEVELS */

/* A cell of a heat map, from 0 to NR_LEVELS. Without enough colours, its shape tells the level. */
const char *heat_glyph(int level);

/* A piece of a stacked bar. Without colour, its shape tells the class. */
const char *class_glyph(enum work_class class);
