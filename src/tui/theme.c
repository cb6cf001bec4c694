// SPDX-License-Identifier: GPL-2.0
#include "tui/theme.h"

#include <curses.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"

#define DEFAULT (-1)

struct colors {
	short text;
	short ground;
};

/*
 * Text on the terminal's own background takes mid tones, which show on both black and white.
 * Whatever sets a background also sets the text on it.
 */
static const struct look {
	struct colors rich;  /* of 256 */
	struct colors basic; /* of 8 */
	attr_t with_color;
	attr_t without_color;
} looks[INK_FIRST_HEAT] = {
	[INK_PLAIN] = { { DEFAULT, DEFAULT }, { DEFAULT, DEFAULT }, A_NORMAL, A_NORMAL },
	[INK_STRONG] = { { DEFAULT, DEFAULT }, { DEFAULT, DEFAULT }, A_BOLD, A_BOLD },
	[INK_FAINT] = { { 244, DEFAULT }, { DEFAULT, DEFAULT }, A_NORMAL, A_DIM },
	[INK_ACCENT] = { { 32, DEFAULT }, { COLOR_CYAN, DEFAULT }, A_BOLD, A_BOLD },
	[INK_WARNING] = { { 172, DEFAULT }, { COLOR_MAGENTA, DEFAULT }, A_NORMAL, A_NORMAL },
	[INK_DANGER] = { { 197, DEFAULT }, { COLOR_RED, DEFAULT }, A_BOLD, A_BOLD },
	[INK_BRAND] = { { 231, 25 }, { COLOR_WHITE, COLOR_BLUE }, A_BOLD, A_REVERSE | A_BOLD },
	[INK_HEADING] = { { 253, 238 }, { COLOR_BLACK, COLOR_WHITE }, A_NORMAL, A_UNDERLINE },
	[INK_SORTED] = { { 231, 25 }, { COLOR_WHITE, COLOR_BLUE }, A_BOLD, A_UNDERLINE | A_BOLD },
	[INK_SELECTED] = { { 231, 24 }, { COLOR_BLACK, COLOR_CYAN }, A_NORMAL, A_REVERSE },
	[INK_NOTICE] = { { 16, 220 }, { COLOR_BLACK, COLOR_YELLOW }, A_NORMAL, A_REVERSE },
	[INK_ALARM] = { { 231, 160 }, { COLOR_WHITE, COLOR_RED }, A_BOLD, A_REVERSE | A_BOLD },
};

/* Classes use these colours in order. Colour-blind readers can tell the first three apart. */
static const struct {
	short rich;
	short basic;
	const char *shape;
} class_looks[] = {
	{ 166, COLOR_RED, "#" },     { 33, COLOR_CYAN, "=" },	  { 35, COLOR_GREEN, "+" },
	{ 168, COLOR_MAGENTA, "%" }, { 64, COLOR_GREEN, "k" },	  { 130, COLOR_YELLOW, "@" },
	{ 135, COLOR_MAGENTA, "t" }, { 136, COLOR_YELLOW, "h" },  { 99, COLOR_MAGENTA, "l" },
	{ 37, COLOR_CYAN, "n" },     { 170, COLOR_MAGENTA, "x" }, { 160, COLOR_RED, "!" },
	{ 103, DEFAULT, ":" },
};

/* From grey through yellow to red: of 256, and of 8. */
static const short heats[NR_LEVELS][2] = {
	{ 244, DEFAULT },      { 143, DEFAULT },   { 178, COLOR_YELLOW }, { 214, COLOR_YELLOW },
	{ 208, COLOR_YELLOW }, { 202, COLOR_RED }, { 196, COLOR_RED },
};

/* In ASCII, and in Unicode. */
static const char *const glyphs[][2] = {
	[GLYPH_BAR] = { "#", "■" },	  [GLYPH_TRACK] = { ".", "·" },
	[GLYPH_RULE] = { "-", "─" },	  [GLYPH_AXIS_MARK] = { "+", "┬" },
	[GLYPH_UP] = { "^", "▲" },	  [GLYPH_DOWN] = { "v", "▼" },
	[GLYPH_BLOCK] = { "#", "█" },	  [GLYPH_BOTTOM_LEFT] = { "`", "└" },
	[GLYPH_SIDE] = { "|", "│" },	  [GLYPH_TOP_LEFT] = { ".", "┌" },
	[GLYPH_TOP_RIGHT] = { ".", "┐" }, [GLYPH_BOTTOM_RIGHT] = { "'", "┘" },
};

static const char *const levels[NR_LEVELS][2] = {
	{ "_", "▁" }, { ":", "▂" }, { "-", "▃" }, { "=", "▄" },
	{ "+", "▅" }, { "*", "▆" }, { "#", "▇" },
};

static attr_t attributes[NR_INKS];
static bool in_color, in_unicode;

static attr_t attributes_of(enum ink ink, const struct look *look)
{
	struct colors colors = COLORS >= 256 ? look->rich : look->basic;

	if (!in_color || colors.text == DEFAULT)
		return look->without_color;
	init_pair((short)ink, colors.text, colors.ground);
	return COLOR_PAIR(ink) | look->with_color;
}

static void define_tint(enum ink ink, short rich, short basic)
{
	struct look look = { .rich = { rich, DEFAULT }, .basic = { basic, DEFAULT } };

	attributes[ink] = attributes_of(ink, &look);
}

void theme_init(void)
{
	const char *no_color = getenv("NO_COLOR");

	in_unicode = text_has_unicode();
	in_color = !(no_color && *no_color) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	for (enum ink ink = 0; ink < INK_FIRST_HEAT; ink++)
		attributes[ink] = attributes_of(ink, &looks[ink]);
	for (int level = 1; level <= NR_LEVELS; level++)
		define_tint(heat_ink(level), heats[level - 1][0], heats[level - 1][1]);
	for_each_class(class, ALL_CLASSES) {
		size_t turn = class % ARRAY_SIZE(class_looks);

		define_tint(class_ink(class), class_looks[turn].rich, class_looks[turn].basic);
	}
}

void theme_use(enum ink ink)
{
	attrset(attributes[ink]);
}

enum ink class_ink(enum work_class class)
{
	return INK_FIRST_CLASS + class;
}

enum ink heat_ink(int level)
{
	return INK_FIRST_HEAT + MAX(level - 1, 0);
}

const char *glyph(enum glyph name)
{
	return glyphs[name][in_unicode];
}

const char *level_glyph(int level)
{
	return levels[level - 1][in_unicode];
}

const char *heat_glyph(int level)
{
	if (!level)
		return glyph(GLYPH_TRACK);
	if (!in_color || !in_unicode || COLORS < 256)
		return level_glyph(level);
	return level == 1 ? "▪" : glyph(GLYPH_BAR);
}

const char *class_glyph(enum work_class class)
{
	return in_color && in_unicode ? glyph(GLYPH_BAR)
				      : class_looks[class % ARRAY_SIZE(class_looks)].shape;
}
