/* SPDX-License-Identifier: GPL-2.0 */
/* Columns: what each is, and how it gets its value from a row. The rows are in column_table.h. */
#pragma once

#include "model/extra.h"
#include "view/view.h"

#define MAX_COLUMNS 80

enum column_id {
#define COLUMN(constant, ...) COL_##constant,
#include "view/column_table.h"
#undef COLUMN
	NR_COLUMNS, /* the columns of a scope's counters have the ids from here on */
};

enum unit {
	UNIT_TEXT, /* aligned to the left; all others to the right */
	UNIT_COUNT,
	UNIT_SCALED, /* a rate or a large count: "8.3k" */
	UNIT_RATIO,
	UNIT_PERCENT,
	UNIT_NS,
	UNIT_INSTANT, /* CLOCK_MONOTONIC, in ns */
};

/* Flags of a column. */
#define COLUMN_OF_DELAY (1U << 0)    /* --no-delay leaves it empty */
#define COLUMN_OF_COUNTER (1U << 1)  /* it is one counter of --counters */
#define COLUMN_OF_IPC (1U << 2)	     /* it needs the counters cycles and instructions */
#define COLUMN_IS_CPU_TIME (1U << 3) /* it is made from the row's cpu_ns alone */
#define COLUMN_IS_DURATION (1U << 4) /* a statistic of how long atoms took */
#define COLUMN_IS_STACK (1U << 5)    /* too long for a cell, so tables put it under the row */
#define COLUMN_IS_KEY (1U << 6)	     /* it holds the value of the key that it needs */
#define COLUMN_IS_PATH (1U << 7)     /* its end says most, so it is cut from the left */

struct column;

/* What a getter is given. */
struct cell {
	const struct column *column;
	const struct view *view;
	const struct row *row;
};

struct column {
	enum column_id id;
	const char *name;    /* "count", "delay.p99" */
	const char *heading; /* "DELAY P99" */
	const char *help;    /* one sentence */
	enum unit unit;
	unsigned int flags;
	unsigned int needs;   /* the BY_* key without which it is empty, or 0 */
	unsigned int classes; /* the only classes that have it, or 0 */
	/* For cell.c. A column has either number() or text(). */
	long double (*number)(const struct cell *cell);
	char *(*text)(const struct cell *cell);
	char *(*full_text)(
		const struct cell *cell); /* for people, if they get more than programs */
	unsigned int argument;		  /* the getter's own */
};

/* The column with this id, or NULL past the last. The counters of a scope are columns besides. */
const struct column *column_at(size_t id);

/* The column of one of a scope's counters. It points into the scope. */
struct column counter_column(const struct scope *scope, unsigned int index);

/* Whether a scope can fill the column: a delay is empty under --no-delay, for example. */
bool column_available(const struct column *column, const struct scope *scope);

/* The same as 0, or as -EINVAL and a message that says why not. */
int column_check(const struct column *column, const struct scope *scope);
