/* SPDX-License-Identifier: GPL-2.0 */
/* Which columns diff shows, and in what order its rows come. */
#pragma once

#include "view/layout.h"

/*
 * As layout_init(), from the request's fields and sort. Its every_column adds the default columns
 * that a table has no room for.
 */
int diff_layout(struct layout *layout, const struct layout_request *request,
		const struct scope *scope);
