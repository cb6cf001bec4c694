/* SPDX-License-Identifier: GPL-2.0 */
/* The one table of formats. X(name) stands for the folder name/, which defines name_format. */
#pragma once

#include "format/output.h"

#define FORMATS(X) X(table) X(json) X(csv) X(prometheus) X(html) X(folded) X(trace)

#define DECLARE_FORMAT(name) extern const struct format name##_format;
FORMATS(DECLARE_FORMAT)

/* Each in turn, and NULL past the last. */
const struct format *format_at(size_t index);
const char *format_name(size_t index);
