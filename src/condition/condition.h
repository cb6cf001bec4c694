/* SPDX-License-Identifier: GPL-2.0 */
/* A condition on the works of an interval: [[CLASS/]NAME:]FIGURE OPERATOR LIMIT. */
#pragma once

#include "view/column.h"

/* How a figure stands to the limit. An operator is the set of these for which it holds. */
enum {
	BELOW = 1 << 0,
	EQUAL = 1 << 1,
	ABOVE = 1 << 2,
};

struct condition {
	char *quoted; /* for messages: "--fail-if 'count>1'" */
	char *pieces; /* a copy of what was typed, cut up */
	unsigned int classes;
	const char *glob;
	struct column column;
	unsigned int holds_if;
	long double limit;
};

/* What condition_test() found. Those of several intervals can be joined with "|". */
enum {
	FOUND_NAME = 1 << 0,   /* the name is not misspelled, though the work may not have run */
	FOUND_WORK = 1 << 1,   /* a work that was expected to have the figure */
	FOUND_FIGURE = 1 << 2, /* one that had it */
	FOUND_TRUE = 1 << 3,   /* one for which the condition holds */
};

/*
 * Tests a sorted view, and gives FOUND_* bits. It prints nothing and keeps no state. For each row
 * that holds, it adds a line to the findings: "softirq/NET_RX, CPU 2 has delay.p99 1.2 ms".
 */
unsigned int condition_test(const struct condition *condition, const struct view *view,
			    struct texts *findings);
