// SPDX-License-Identifier: GPL-2.0
#include "tui/scroll.h"

#include "util/base.h"
#include "util/text.h"

void scroll_to(struct scroll *scroll, int height, int nr_lines, int line)
{
	scroll->height = height;
	if (line != NO_LINE)
		scroll->first = MAX(MIN(scroll->first, line), line - height + 1);
	scroll->first = MAX(MIN(scroll->first, nr_lines - MAX(height, 1)), 0);
}

void scroll_mark(const struct scroll *scroll, struct box box, int nr_lines)
{
	struct pen above = { .box = box, .y = box.top, .x = box.right - 1 };
	struct pen below = { .box = box, .y = box.bottom - 1, .x = box.right - 1 };
	/* In ASCII the arrow is a "v", which must stand out from the text beside it. */
	enum ink ink = text_has_unicode() ? INK_FAINT : INK_BRAND;

	if (scroll->first)
		pen_text(&above, ink, glyph(GLYPH_UP));
	if (scroll->first + scroll->height < nr_lines)
		pen_text(&below, ink, glyph(GLYPH_DOWN));
}
