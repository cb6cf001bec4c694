/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison of two runs as a table. See struct format. */
#pragma once

#include "diff/comparison.h"
#include "format/output.h"

void table_diff(const struct output *output, const struct comparison *comparison);
