// SPDX-License-Identifier: GPL-2.0
#include "tui/menu.h"

#include "tui/actions.h"
#include "util/base.h"

#define SORT_WIDTH 100
#define CLASSES_WIDTH 80
#define NAME_WIDTH 17

/* The columns of the table come first, and then all others that have something in them. */
bool menu_sort_column(const struct ui *ui, int item, struct column *column)
{
	const struct layout *layout = &ui->layout;
	const struct column *other;

	if ((size_t)item < layout->nr_columns) {
		*column = layout->columns[item];
		return true;
	}
	item -= (int)layout->nr_columns;
	for (size_t i = 0; (other = column_at(i)); i++) {
		if (layout_index(layout, other->name) >= 0 || !column_available(other, &ui->scope))
			continue;
		if (!item--) {
			*column = *other;
			return true;
		}
	}
	return false;
}

int menu_length(const struct ui *ui)
{
	struct column column;
	int length = 0;

	if (ui->mode == MODE_CLASSES)
		return NR_CLASSES;
	while (menu_sort_column(ui, length, &column))
		length++;
	return length;
}

int menu_first_choice(const struct ui *ui)
{
	return ui->mode == MODE_SORT ? (int)ui_sort_column(ui) : 0;
}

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
	const struct deck *deck = ui->deck;

	pen_text(pen, INK_STRONG, ui_classes(ui) & CLASS_BIT(class) ? "[x] " : "[ ] ");
	pen_field(pen, class_ink(class), -NAME_WIDTH + 4, class_name(class));
	pen_text(pen, INK_PLAIN, class_description(class));
	if (!(deck->classes & CLASS_BIT(class)))
		pen_text(pen, INK_FAINT,
			 deck_is_replay(deck) ? " (not saved)" : " (not traced yet)");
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
		pen.marker = item == ui->choice ? INK_SELECTED : INK_PLAIN;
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
