/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of diff. A text column is shown once, and any other for each run with its change. */
#pragma once

#include "diff/comparison.h"
#include "output/output.h"

void diff_write_table(const struct output *output, const struct comparison *comparison);
void diff_write_json(const struct output *output, const struct comparison *comparison);
void diff_write_csv(const struct output *output, const struct comparison *comparison);
