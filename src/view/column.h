/* SPDX-License-Identifier: GPL-2.0 */
/* The one table of columns: behind --list-fields, -F, -s, tables, CSV and the live screen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_COLUMNS 80
#define OWN_NAME "(own)"
#define SCALED_MARK "~"

struct counter;
struct line;
struct scope;
struct view;

enum unit {
	UNIT_TEXT, /* set to the left; all others to the right */
	UNIT_COUNT,
	UNIT_SCALED, /* a rate or a large count: "8.3k" */
	UNIT_RATIO,
	UNIT_PERCENT,
	UNIT_NS,
	UNIT_INSTANT, /* CLOCK_MONOTONIC, in ns */
};

struct cell;

struct column {
	const char *name;    /* "count", "delay.p99" */
	const char *heading; /* "DELAY P99" */
	const char *help;    /* one sentence */
	enum unit unit;
	unsigned int needs;   /* the BY_* key without which it is empty, or 0 */
	unsigned int classes; /* the only classes that have it, or 0 */
	/* Private: one getter, and what it is to get. */
	long double (*number)(const struct cell *cell);
	char *(*text)(const struct cell *cell);
	bool of_delay;
	bool has_own; /* has a value on a LINE_OWN */
	bool counted; /* comes from --counters */
	unsigned int argument;
};

/* The table, for listing; NULL past the last. The counters of a scope are columns besides. */
const struct column *column_at(size_t index);

/*
 * Copies out the column of this name, or gives -ENOENT. Case is free, and CSV's spellings and
 * perf's are known. "avg", "p99", "max" and so on are of the delay if bare_is_delay, else of the
 * run. A counter's column points into the scope, which may be NULL.
 */
int column_find(struct column *column, const char *name, const struct scope *scope,
		bool bare_is_delay);

/* 0, or -EINVAL and a message if this scope cannot fill it: a delay under --no-delay, say. */
int column_check(const struct column *column, const struct scope *scope);
bool column_available(const struct column *column, const struct scope *scope); /* quietly */

/* The value, in the column's unit, or NAN if it is unknown or text. It holds 64 bits exactly. */
long double column_number(const struct column *column, const struct view *view,
			  const struct line *line);

/* For a terminal: printable, with units and the tree's branches; "-" if unknown. Free it. */
char *column_format(const struct column *column, const struct view *view, const struct line *line);

/* For programs: raw bytes, bare names and unscaled numbers; NULL if unknown. Free it. */
char *column_plain(const struct column *column, const struct view *view, const struct line *line);

/* Its name for programs, with the unit: "delay_p99_ns". Free it. */
char *column_key(const struct column *column);

/* The counter of this name or its synonym in a scope, or -ENOENT. */
int counter_find(const struct scope *scope, const char *name);

/* A counter that ran for part of the time is scaled up, and column_format() marks it. */
uint64_t counter_scale(const struct counter *counter);
bool counter_is_scaled(const struct counter *counter);
bool column_is_scaled(const struct column *column, const struct view *view,
		      const struct line *line);
