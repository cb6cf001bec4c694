/* SPDX-License-Identifier: GPL-2.0 */
/* The sentences above and below a report's table. */
#pragma once

#include "format/output.h"

void table_print_summary(const struct output *output, const struct view *view);
void table_print_closing(const struct output *output, const struct view *view);
