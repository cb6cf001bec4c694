/* SPDX-License-Identifier: GPL-2.0 */
/* Lays out the parts of the screen. A small terminal gets fewer of them. */
#pragma once

#include "tui/ui.h"

/* Draws the whole screen, and sends it to the terminal. */
void screen_draw(struct ui *ui);
