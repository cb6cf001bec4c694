/* SPDX-License-Identifier: GPL-2.0 */
/* A report as CSV: a line for each row. */
#pragma once

#include "format/output.h"

void csv_report(struct output *output, const struct view *view);
