/* SPDX-License-Identifier: GPL-2.0 */
/* A layout: which columns are shown, which go when room is short, and the order of rows. */
#pragma once

#include "view/sort.h"

#define COLUMN_GAP 2
#define ANY_WIDTH 0
/* On a screen, where a big machine's lists would push out the figures. */
#define MAX_CPUS_WIDTH 14

/* Each has its own default columns and order. */
enum layout_style {
	STYLE_REPORT,
	STYLE_LATENCY,
	STYLE_RATES, /* report's columns as rates, for the live screen */
};

struct layout_request {
	enum layout_style style;
	bool every_column;	    /* the default is all that the scope can fill, as for CSV */
	const struct texts *fields; /* -F */
	const struct texts *sort;   /* -s */
};

struct layout {
	struct column columns[MAX_COLUMNS];
	unsigned int ranks[MAX_COLUMNS]; /* the highest is dropped first, and 0 never is */
	size_t nr_columns;
	bool chosen; /* -F named every column */
	struct order order;
};

/* The scope must outlive the layout. Reports an unknown or empty column itself, as -EINVAL. */
int layout_init(struct layout *layout, const struct layout_request *request,
		const struct scope *scope);

/* Where the column with this id is, or -ENOENT. */
int layout_index(const struct layout *layout, enum column_id id);

/* Whether it has a column with any of these flags. */
bool layout_has(const struct layout *layout, unsigned int flags);

/* A column that found room. */
struct slot {
	size_t index;	     /* in layout->columns */
	const char *heading; /* "P99" rather than "RUN P99" when it follows "RUN AVG" */
	int width;
};

/*
 * Chooses the columns that fit in room cells, with COLUMN_GAP between them, and gives how many.
 * widths[i] is the widest cell of column i, or 0 if none is known. With may_cut, text columns may
 * come out narrower than their cells: see text_cut(). The columns of rank 0 may still overflow.
 */
size_t layout_fit(const struct layout *layout, const int *widths, int room, bool may_cut,
		  struct slot slots[MAX_COLUMNS]);
