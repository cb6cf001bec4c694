/* SPDX-License-Identifier: GPL-2.0 */
/* A page: panels that flow into as many columns as there is room for, and scroll together. */
#pragma once

#include "tui/ui.h"

#define MAX_PAGE_COLUMNS 4

struct page {
	struct box box;
	struct scroll *scroll;
	int nr_columns;
	int lengths[MAX_PAGE_COLUMNS];
	int column;	/* of the open panel; or nr_columns if it spans them all */
	struct pen pen; /* in the open panel */
};

void page_begin(struct page *page, struct box box, struct scroll *scroll);

/* Both end the previous panel. A panel goes in the shortest column, and a banner spans them all. */
struct pen *page_panel(struct page *page, const char *title);
struct pen *page_banner(struct page *page);

/* Gives false if the page was scrolled past its end, and must be drawn again. */
bool page_end(struct page *page);
