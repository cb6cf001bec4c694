/* SPDX-License-Identifier: GPL-2.0 */
/* How the time of each function, inside each work, differs between two profiles. */
#pragma once

#include "diff/comparison.h"

struct function_change {
	const struct work *work; /* without its splits */
	char *function; /* innermost; for a sleep with its caller; for a delay, the holder */
	double percents[NR_SIDES]; /* of the elapsed time */
};

/* The largest change comes first. Functions that did not change are left out. */
struct function_changes {
	struct function_change *all;
	size_t count;
};

/* There are none unless both runs have profiles. */
struct function_changes function_changes(const struct comparison *comparison,
					 enum profile_figure figure);
void function_changes_free(struct function_changes *changes);
