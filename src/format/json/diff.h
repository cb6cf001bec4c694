/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison of two runs as JSON. See struct format. */
#pragma once

#include "diff/comparison.h"
#include "format/output.h"

void json_diff(const struct output *output, const struct comparison *comparison);
