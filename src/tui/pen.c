// SPDX-License-Identifier: GPL-2.0
#include "tui/pen.h"

#include <curses.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

struct pen pen_in(struct box box)
{
	return (struct pen){ .box = box, .y = box.top, .x = box.left };
}

int pen_room(const struct pen *pen)
{
	return MAX(pen->box.right - pen->x, 0);
}

void pen_newline(struct pen *pen)
{
	pen->y++;
	pen->x = pen->box.left;
}

/* Sets the position and the attributes in curses. Returns false if the pen is outside its box. */
static bool move_to_pen(const struct pen *pen, enum ink ink)
{
	if (pen->y < pen->box.top || pen->y >= pen->box.bottom || !pen_room(pen))
		return false;
	theme_use(pen->override != INK_PLAIN ? pen->override : ink);
	return move(pen->y, pen->x) == OK;
}

/* Writes any bytes in at most room columns, after spaces if it is narrower than min_width. */
static void put(struct pen *pen, enum ink ink, const char *raw, int min_width, int room)
{
	char *safe = text_is_plain(raw) ? NULL : text_printable(raw), *cut = NULL;
	int width = safe ? text_width(safe) : (int)strlen(raw);

	pen->x += MAX(min_width - width, 0);
	room = MIN(room, pen_room(pen));
	if (width > room)
		cut = text_cut(safe ?: raw, room);
	if (move_to_pen(pen, ink))
		addstr(cut ?: safe ?: raw);
	pen->x += MIN(width, room);
	free(cut);
	free(safe);
}

void pen_text(struct pen *pen, enum ink ink, const char *text)
{
	put(pen, ink, text, 0, pen_room(pen));
}

void pen_printf(struct pen *pen, enum ink ink, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	pen_text(pen, ink, text);
}

void pen_text_and_free(struct pen *pen, enum ink ink, char *text)
{
	pen_text(pen, ink, text ?: "-");
	free(text);
}

void pen_field(struct pen *pen, enum ink ink, int width, const char *text)
{
	int end = pen->x + abs(width);

	put(pen, ink, text, width, abs(width));
	pen->x = end;
}

void pen_wrap(struct pen *pen, enum ink ink, const char *text)
{
	char *words = text_printable(text), *rest = words;
	int indent = pen->x;

	for (char *word; (word = strsep(&rest, " ")); pen->x++) {
		if (pen->x > indent && text_width(word) > pen_room(pen)) {
			pen->y++;
			pen->x = indent;
		}
		pen_text(pen, ink, word);
	}
	pen_newline(pen);
	free(words);
}

void pen_repeat(struct pen *pen, enum ink ink, const char *glyph, int count)
{
	wchar_t wide[2] = { 0 };
	cchar_t cell;

	count = MIN(count, pen_room(pen));
	if (count <= 0)
		return;
	if (move_to_pen(pen, ink)) {
		mbtowc(wide, glyph, MB_CUR_MAX);
		setcchar(&cell, wide, A_NORMAL, 0, NULL);
		hline_set(&cell, count);
	}
	pen->x += count;
}

void pen_fill(const struct pen *pen, enum ink ink)
{
	struct pen brush = *pen;

	pen_repeat(&brush, ink, " ", pen_room(pen));
}

void pen_right_and_free(struct pen *pen, enum ink ink, char *text)
{
	char *printable = text_printable(text);
	struct pen end = *pen;

	end.x = pen->box.right - text_width(printable) - 1;
	if (end.x >= pen->x) {
		pen->box.right = end.x - 1;
		pen_text(&end, ink, printable);
	}
	free(printable);
	free(text);
}
