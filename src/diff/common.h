/* SPDX-License-Identifier: GPL-2.0 */
/* Only what both runs traced is compared: work that one of them left out did not come or go. */
#pragma once

#include "diff/comparison.h"

/*
 * Narrows the runs, and the scopes that they are to be shown in, and notes what is left out. If
 * the files cannot be narrowed to the same thing, it reports that as -EINVAL.
 */
int keep_common(struct interval runs[NR_SIDES], struct scope scopes[NR_SIDES],
		const char *const files[NR_SIDES]);
