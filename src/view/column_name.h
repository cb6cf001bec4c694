/* SPDX-License-Identifier: GPL-2.0 */
/* The names of columns, as users type them and as programs read them. */
#pragma once

#include "view/column.h"

/*
 * Copies out the column of this name, or gives -ENOENT. Letter case does not matter, and CSV's
 * spellings and perf's are known. A bare "avg", "p99" or "max" is of the delay if bare_is_delay,
 * and else of the run. The scope, which may be NULL, adds the names of its counters.
 */
int column_find(struct column *column, const char *name, const struct scope *scope,
		bool bare_is_delay);

/* Its name for programs, with the unit: "delay_p99_ns". Free it. */
char *column_key(const struct column *column);
