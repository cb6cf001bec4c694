/* SPDX-License-Identifier: GPL-2.0 */
/* A view's profiles as whole paths, from the class down to the innermost function. */
#pragma once

#include "view/view.h"

/* Whether this figure of a row is also inside that of another row of the view. */
bool folding_repeats(const struct view *view, const struct row *row, enum profile_figure figure);

/*
 * Calls back for each stack, in the order of the view's lines. No time is given twice. The frames
 * come outermost first, and hold no control characters.
 */
typedef void folded_fn(const struct texts *frames, uint64_t ns, void *context);
void folding_walk(const struct view *view, enum profile_figure figure, folded_fn *callback,
		  void *context);
