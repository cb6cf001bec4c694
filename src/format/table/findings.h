/* SPDX-License-Identifier: GPL-2.0 */
/* why's findings, as text to read and to paste into a bug report. */
#pragma once

#include "format/output.h"

void table_print_findings(const struct output *output, const struct view *view);
