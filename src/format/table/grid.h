/* SPDX-License-Identifier: GPL-2.0 */
/* The rows and columns of a report's table. */
#pragma once

#include "format/output.h"

void table_print_grid(const struct output *output, const struct view *view);
