/* SPDX-License-Identifier: GPL-2.0 */
/* A pen is a cursor that is clipped to a box, so callers need not check what fits. */
#pragma once

#include "tui/theme.h"
#include "util/log.h"

/* The bottom and right are not included. */
struct box {
	int top, left, bottom, right;
};

struct pen {
	struct box box;
	int y, x;	   /* may be outside the box, as when its contents are scrolled */
	enum ink override; /* unless INK_PLAIN, used instead of every ink */
};

/* A pen at the top left of a box. */
struct pen pen_in(struct box box);

/* The columns that are left on this line. */
int pen_room(const struct pen *pen);
void pen_newline(struct pen *pen);

/* Text may hold any bytes. What passes the right edge is cut, and marked as cut. */
void pen_text(struct pen *pen, enum ink ink, const char *text);
PRINTF_LIKE(3) void pen_printf(struct pen *pen, enum ink ink, const char *format, ...);

/* As pen_text(), and then frees the text. NULL is drawn as a dash. */
void pen_text_and_free(struct pen *pen, enum ink ink, char *text);

/*
 * The same at the right end of the line, if all of it fits. The pen's box is narrowed to exclude
 * it.
 */
void pen_right_and_free(struct pen *pen, enum ink ink, char *text);

/* As pen_text(), in exactly this many columns: to the left if width is negative, as in printf. */
void pen_field(struct pen *pen, enum ink ink, int width, const char *text);

/* Writes words over as many lines as they need, each starting below the first. */
void pen_wrap(struct pen *pen, enum ink ink, const char *text);

void pen_repeat(struct pen *pen, enum ink ink, const char *glyph, int count);

/* Gives the rest of the line an ink's background, without moving. */
void pen_fill(const struct pen *pen, enum ink ink);
