/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the screen. Those that take a pen leave it on the line below what they drew. */
#pragma once

#include "tui/ui.h"

void title_draw(const struct ui *ui, struct pen *pen);
void filters_draw(const struct ui *ui, struct pen *pen); /* nothing, if none is in force */
void cpu_bars_draw(struct ui *ui, struct pen *pen, int max_lines);
void totals_draw(const struct ui *ui, struct pen *pen);
void cpu_time_draw(const struct ui *ui, struct pen *pen); /* nothing, if it is not known */
void stuck_draw(struct ui *ui, struct pen *pen, int max_lines);
void flight_draw(struct pen *pen, const struct flight *flight); /* for work that is stuck */
void table_draw(struct ui *ui, struct box box);
void menu_draw(struct ui *ui, struct box room);
void footer_draw(struct ui *ui, struct pen *pen);

/* False if only tasks and parts are shown. They are in no total, so totals of 0 would mislead. */
bool has_kernel_totals(const struct ui *ui);

/* These return false if they must be drawn again: see page_end(). */
bool detail_draw(struct ui *ui, struct box box);
bool help_draw(struct ui *ui, struct box box);

/* The local time of day at an instant of the interval. The buffer is a NUMBER_BUFFER. */
char *format_time_of_day(char *buffer, const struct interval *interval, uint64_t ns);
