// SPDX-License-Identifier: GPL-2.0
#include "tui/page.h"

#include "util/base.h"

#define MIN_PANEL_WIDTH 36
#define GUTTER 3

void page_begin(struct page *page, struct box box, struct scroll *scroll)
{
	int fit = (box.right - box.left - 2 + GUTTER) / (MIN_PANEL_WIDTH + GUTTER);

	/* Beyond two, wider panels serve better than more of them. */
	*page = (struct page){
		.box = box,
		.scroll = scroll,
		.nr_columns = MAX(MIN(fit <= 2 ? fit : fit - 1, MAX_PAGE_COLUMNS), 1),
		.column = -1,
	};
}

static int origin(const struct page *page)
{
	return page->box.top - page->scroll->first;
}

static int longest(const struct page *page)
{
	int length = 0;

	for (int i = 0; i < page->nr_columns; i++)
		length = MAX(length, page->lengths[i]);
	return length;
}

/* A blank line follows each panel. */
static void close_panel(struct page *page)
{
	for (int i = 0; i < page->nr_columns; i++)
		if (page->column == i || page->column == page->nr_columns)
			page->lengths[i] = page->pen.y - origin(page) + 1;
}

static struct pen *open_panel(struct page *page, int left, int right, int line)
{
	page->pen = pen_in((struct box){ page->box.top, left, page->box.bottom, right });
	page->pen.y = origin(page) + line;
	return &page->pen;
}

struct pen *page_banner(struct page *page)
{
	close_panel(page);
	page->column = page->nr_columns;
	return open_panel(page, page->box.left + 1, page->box.right - 1, longest(page));
}

struct pen *page_panel(struct page *page, const char *title)
{
	int pitch = (page->box.right - page->box.left - 2 + GUTTER) / page->nr_columns;
	struct pen *pen;
	int left;

	close_panel(page);
	page->column = 0;
	for (int i = 1; i < page->nr_columns; i++)
		if (page->lengths[i] < page->lengths[page->column])
			page->column = i;
	left = page->box.left + 1 + page->column * pitch;
	pen = open_panel(page, left, left + pitch - GUTTER, page->lengths[page->column]);
	pen_printf(pen, INK_ACCENT, "%s ", title);
	pen_repeat(pen, INK_FAINT, glyph(GLYPH_RULE), pen_room(pen));
	pen_newline(pen);
	return pen;
}

bool page_end(struct page *page)
{
	int height = page->box.bottom - page->box.top, first = page->scroll->first;
	int length;

	close_panel(page);
	length = longest(page) - 1;
	scroll_to(page->scroll, height, length, NO_LINE);
	scroll_mark(page->scroll, page->box, length);
	return page->scroll->first == first;
}
