/* SPDX-License-Identifier: GPL-2.0 */
/* The selected row's profile, as a part of its detail. */
#pragma once

#include "tui/page.h"

/* Draws each figure that the row has time in, across the page. */
void profile_draw(struct page *page, const struct row *row);
