// SPDX-License-Identifier: GPL-2.0
#include "tui/menu.h"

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
		if (layout_index(layout, other->id) >= 0 || !column_available(other, &ui->scope))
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
