/* SPDX-License-Identifier: GPL-2.0 */
/* -H: each row's histograms, as bars. */
#pragma once

#include "format/output.h"

void table_print_histograms(const struct output *output, const struct view *view);
