// SPDX-License-Identifier: GPL-2.0
/* Draws a menu in a frame, over the rest of the screen. */
#include "tui/draw.h"

#include "tui/actions.h"
#include "tui/menu.h"
#include "util/base.h"

#define SORT_WIDTH 100
#define CLASSES_WIDTH 80
#define NAME_WIDTH 17

static void draw_column(struct pen *pen, const struct ui *ui, int item)
{
	struct column column;

	if (!menu_sort_column(ui, item, &column))
		return;
	pen_field(pen, INK_STRONG, -NAME_WIDTH, column.name);
	pen_text(pen, INK_FAINT, column.help);
}

static void draw_class(struct pen *pen, const struct ui *ui, enum work_class class)
{
	const struct player *player = ui->player;

	pen_text(pen, INK_STRONG, ui_classes(ui) & CLASS_BIT(class) ? "[x] " : "[ ] ");
	pen_field(pen, class_ink(class), -NAME_WIDTH + 4, class_name(class));
	pen_text(pen, INK_PLAIN, class_description(class));
	if (!(player->classes & CLASS_BIT(class)))
		pen_text(pen, INK_FAINT,
			 player_is_replay(player) ? " (not saved)" : " (not traced yet)");
}

/* Clears a box, draws a line around it, and gives the inside. */
static struct box draw_frame(struct box box, const char *title)
{
	struct pen pen = pen_in(box);

	for (; pen.y < box.bottom; pen_newline(&pen)) {
		bool top = pen.y == box.top, edge = top || pen.y == box.bottom - 1;
		enum glyph left = top ? GLYPH_TOP_LEFT : GLYPH_BOTTOM_LEFT;
		enum glyph right = top ? GLYPH_TOP_RIGHT : GLYPH_BOTTOM_RIGHT;

		pen_repeat(&pen, INK_FAINT, glyph(edge ? left : GLYPH_SIDE), 1);
		pen_repeat(&pen, INK_FAINT, edge ? glyph(GLYPH_RULE) : " ", pen_room(&pen) - 1);
		pen_repeat(&pen, INK_FAINT, glyph(edge ? right : GLYPH_SIDE), 1);
	}
	pen = pen_in((struct box){ box.top, box.left + 2, box.bottom, box.right - 1 });
	pen_printf(&pen, INK_ACCENT, " %s ", title);
	return (struct box){ box.top + 1, box.left + 1, box.bottom - 1, box.right - 1 };
}

static struct box centre(struct box room, int height, int width)
{
	int top = room.top + MAX(room.bottom - room.top - height, 0) / 2;
	int left = room.left + MAX(room.right - room.left - width, 0) / 2;

	return (struct box){ top, left, MIN(top + height, room.bottom),
			     MIN(left + width, room.right) };
}

void menu_draw(struct ui *ui, struct box room)
{
	bool sorting = ui->mode == MODE_SORT;
	int length = menu_length(ui);
	struct box frame = centre(room, length + 2, sorting ? SORT_WIDTH : CLASSES_WIDTH);
	struct pen pen = pen_in(draw_frame(frame, sorting ? "Sort by" : "Classes"));

	scroll_to(&ui->menu, pen.box.bottom - pen.box.top, length, ui->choice);
	for (int item = ui->menu.first; item < length && pen.y < pen.box.bottom; item++) {
		pen.override = item == ui->choice ? INK_SELECTED : INK_PLAIN;
		pen_fill(&pen, INK_PLAIN);
		pen.x++;
		if (sorting)
			draw_column(&pen, ui, item);
		else
			draw_class(&pen, ui, item);
		pen.x = pen.box.right;
		ui_add_hotspot(ui, &pen, pen.box.left, act_pick_item, item);
		pen_newline(&pen);
	}
	scroll_mark(&ui->menu, pen.box, length);
}
