/* SPDX-License-Identifier: GPL-2.0 */
/* The items of the sort menu and of the class menu. ui->mode says which menu is open. */
#pragma once

#include "tui/ui.h"

int menu_length(const struct ui *ui);
int menu_first_choice(const struct ui *ui);

/* Copies out an item of the menu of columns, unless it is past the last. */
bool menu_sort_column(const struct ui *ui, int item, struct column *column);
