/* SPDX-License-Identifier: GPL-2.0 */
/* Saving what is on the screen as a JSON report. */
#pragma once

#include "tui/ui.h"

/* Fills in ui->path. */
void save_suggest(struct ui *ui);

/* Writes a new file at ui->path, and says how that went. */
void save_interval(struct ui *ui);
