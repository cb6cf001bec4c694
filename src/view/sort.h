/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a view's rows in order, with each part after its parent. */
#pragma once

#include "view/column.h"

#define MAX_SORT_KEYS 8

/* Numbers go from large to small and text from A to Z, unless reversed. Unknowns come last. */
struct order {
	struct sort_key {
		struct column column;
		bool reversed;
	} keys[MAX_SORT_KEYS];
	size_t nr_keys; /* ties, and all rows if there is no key, go by CPU time and then name */
};

/* Makes the view's lines. The order may be NULL. */
void view_sort(struct view *view, const struct order *order);

/* view_gather(), and then view_sort(). */
void view_build(struct view *view, const struct interval *interval, const struct scope *scope,
		const struct order *order);
