// SPDX-License-Identifier: GPL-2.0
#include "view/layout.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"
#include "view/column_name.h"

#define MIN_TEXT_WIDTH 8

/* When room is short, the column with the highest rank is dropped first. */
enum {
	RANK_VITAL = 2,	 /* counts and counters: names are cut very short before these go */
	RANK_BASIC = 4,	 /* what is left when several columns hold long names */
	RANK_USEFUL = 6, /* these and lower matter more than the tail of a long name */
	RANK_KNOWN = 19, /* the same in every row, because of a filter */
	RANK_SPARE = 20, /* these and higher are only for a screen that has room to spare */
	NEVER = 99,
};

/*
 * The default columns, and their rank in each style. The columns of --by keys join them by
 * themselves: stacks at the end, and the others after the CPUs.
 */
/* clang-format off */
static const struct {
	enum column_id id;
	unsigned int ranks[3]; /* report, latency, rates */
} defaults[] = {
	{ COL_CLASS,            { 3,     2,     3 } },
	{ COL_NAME,             { 0,     0,     0 } },
	{ COL_DRIVER,           { 8,     8,     8 } },
	{ COL_CPUS,             { 5,     9,     9 } },
	{ COL_LINES,            { 3,     8,     3 } },
	{ COL_LINE_SHARE,       { 4,     8,     4 } },
	{ COL_CPU_SHARE,        { 4,     8,     4 } },
	{ COL_COUNT,            { 2,     2,     NEVER } },
	{ COL_RATE,             { 26,    NEVER, 1 } },
	{ COL_CPU,              { 0,     NEVER, NEVER } },
	{ COL_PERCENT,          { 4,     NEVER, 0 } },
	{ COL_RUN_AVG,          { 7,     NEVER, 7 } },
	{ COL_RUN_P50,          { 27,    NEVER, 27 } },
	{ COL_RUN_P99,          { 11,    NEVER, 11 } },
	{ COL_RUN_MAX,          { 6,     NEVER, 5 } },
	{ COL_RUN_TASK,         { 21,    NEVER, 21 } },
	{ COL_DELAY_AVG,        { 10,    1,     10 } },
	{ COL_DELAY_P50,        { 28,    12,    28 } },
	{ COL_DELAY_P90,        { NEVER, 22,    NEVER } },
	{ COL_DELAY_P99,        { 12,    7,     12 } },
	{ COL_DELAY_P999,       { NEVER, 21,    NEVER } },
	{ COL_DELAY_MAX,        { 6,     0,     6 } },
	{ COL_DELAY_START,      { NEVER, 10,    NEVER } },
	{ COL_DELAY_END,        { NEVER, 11,    NEVER } },
	{ COL_DELAY_CPU,        { NEVER, 20,    NEVER } },
	{ COL_DELAY_TASK,       { NEVER, 23,    NEVER } },
	{ COL_DELAY_HOLDER,     { 20,    2,     20 } },
	{ COL_KSOFTIRQD,        { 22,    NEVER, 22 } },
	{ COL_UNHANDLED,        { 23,    NEVER, 23 } },
	{ COL_PACKETS_PER_POLL, { 8,     NEVER, 8 } },
	{ COL_FULL_POLLS,       { 13,    NEVER, 13 } },
	{ COL_SQUEEZED,         { 20,    20,    20 } },
	{ COL_DROPPED,          { 20,    20,    20 } },
	{ COL_WAKEUPS,          { 24,    NEVER, 24 } },
	{ COL_DEVICE,           { 25,    25,    25 } },
	{ COL_CPI,              { 3,     3,     3 } },
	{ COL_IPC,              { 2,     2,     2 } },
};
/* clang-format on */

int layout_index(const struct layout *layout, enum column_id id)
{
	for (size_t i = 0; i < layout->nr_columns; i++)
		if (layout->columns[i].id == id)
			return (int)i;
	return -ENOENT;
}

bool layout_has(const struct layout *layout, unsigned int flags)
{
	for (size_t i = 0; i < layout->nr_columns; i++)
		if (layout->columns[i].flags & flags)
			return true;
	return false;
}

/* The length of the words that heading a repeats from b: "RUN " for "RUN P99" after "RUN AVG". */
static size_t shared_words(const char *a, const char *b)
{
	size_t shared = 0;

	for (size_t i = 0; a[i] && (a[i] == b[i] || (a[i] == ' ' && !b[i])); i++) {
		if (a[i] == ' ')
			shared = i + 1;
		if (!b[i])
			break;
	}
	return shared;
}

static void insert(struct layout *layout, size_t at, const struct column *column, unsigned int rank)
{
	for (size_t i = layout->nr_columns++; i > at; i--) {
		layout->columns[i] = layout->columns[i - 1];
		layout->ranks[i] = layout->ranks[i - 1];
	}
	layout->columns[at] = *column;
	layout->ranks[at] = rank;
}

/* Makes sure that a column is shown: where the table of columns has it, or else at the end. */
static void show_column(struct layout *layout, const struct column *column, bool in_table_order)
{
	int known = layout_index(layout, column->id);
	size_t at = layout->nr_columns;

	if (known >= 0) {
		layout->ranks[known] = 0;
		return;
	}
	while (in_table_order && !(column->flags & COLUMN_IS_STACK) && at > 0 &&
	       (MIN(layout->columns[at - 1].id, NR_COLUMNS) > column->id ||
		(layout->columns[at - 1].flags & COLUMN_IS_STACK)))
		at--;
	insert(layout, at, column, 0);
}

static void hide_column(struct layout *layout, const struct column *column)
{
	int at = layout_index(layout, column->id);

	if (at < 0)
		return;
	for (layout->nr_columns--; (size_t)at < layout->nr_columns; at++) {
		layout->columns[at] = layout->columns[at + 1];
		layout->ranks[at] = layout->ranks[at + 1];
	}
}

static void add_default(struct layout *layout, const struct column *column, unsigned int rank,
			const struct scope *scope)
{
	/* The counters come just before the ratios that are made from them. */
	if (column->id == COL_CPI) {
		for (unsigned int i = 0; i < scope->counters.count; i++) {
			struct column counter = counter_column(scope, i);

			insert(layout, layout->nr_columns, &counter, rank ? RANK_VITAL : 0);
		}
	}
	if (rank != NEVER && column_available(column, scope))
		insert(layout, layout->nr_columns, column, rank);
}

/* A column that tells rows apart must stay, and one that could only repeat another must go. */
static unsigned int rank_in(const struct scope *scope, const struct column *column,
			    unsigned int rank)
{
	enum column_id id = column->id;

	if ((id == COL_CPUS && (scope->by & BY_CPU)) ||
	    (id == COL_CLASS && (scope->by & BY_SUMS & ~BY_DEVICE)))
		return 0;
	if (scope->by & BY_DEVICE ? id == COL_DEVICE : id == COL_DRIVER || id == COL_CPU_SHARE)
		return NEVER;
	if ((id == COL_CPUS && cpus_count(&scope->cpus) == 1) ||
	    (id == COL_CLASS && __builtin_popcount(scope->classes) == 1))
		return RANK_KNOWN;
	if (column->classes && !(column->classes & scope->classes))
		return NEVER;
	if ((id == COL_RUN_TASK || id == COL_DELAY_TASK) && (scope->by & BY_TASK) &&
	    !(scope->classes & classes_with(IS_TASK)))
		return NEVER;
	return rank;
}

static void add_keys(struct layout *layout, bool stacks, const struct scope *scope)
{
	for (enum column_id id = 0; id < NR_COLUMNS; id++)
		if ((column_at(id)->flags & COLUMN_IS_KEY) &&
		    stacks == !!(column_at(id)->flags & COLUMN_IS_STACK))
			add_default(layout, column_at(id), 0, scope);
}

static void add_defaults(struct layout *layout, enum layout_style style, const struct scope *scope)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		const struct column *column = column_at(defaults[i].id);

		add_default(layout, column, rank_in(scope, column, defaults[i].ranks[style]),
			    scope);
		if (column->id == COL_CPUS)
			add_keys(layout, false, scope);
	}
	if (style == STYLE_LATENCY)
		add_default(layout, column_at(COL_DELAY_HOLDER_STACK), 0, scope);
	add_keys(layout, true, scope);
}

static int find(struct column *column, const char *name, enum layout_style style,
		const struct scope *scope)
{
	if (column_find(column, name, scope, style == STYLE_LATENCY))
		return log_fail(-EINVAL, "unknown column '%s'; --list-fields lists them", name);
	return column_check(column, scope);
}

static int choose_fields(struct layout *layout, const struct layout_request *request,
			 const struct scope *scope)
{
	const struct texts *fields = request->fields;
	bool amends = !fields || !fields->count || strchr("+-", fields->items[0][0]);

	if (amends && !request->every_column)
		add_defaults(layout, request->style, scope);
	for (size_t i = 0; amends && request->every_column && column_at(i); i++)
		add_default(layout, column_at(i), 0, scope);
	for (size_t i = 0; fields && i < fields->count; i++) {
		const char *name = fields->items[i];
		struct column column;
		int err = find(&column, name + strspn(name, "+-"), request->style, scope);

		if (err)
			return err;
		if (name[0] == '-')
			hide_column(layout, &column);
		else
			show_column(layout, &column, amends);
	}
	layout->chosen = !amends;
	return layout->nr_columns ? 0 : log_fail(-EINVAL, "-F leaves no column to show");
}

static int add_sort_key(struct layout *layout, const char *name, enum layout_style style,
			const struct scope *scope)
{
	struct sort_key *key = &layout->order.keys[layout->order.nr_keys];

	if (layout->order.nr_keys == MAX_SORT_KEYS)
		return log_fail(-EINVAL, "-s takes at most %d columns", MAX_SORT_KEYS);
	layout->order.nr_keys++;
	key->reversed = name[0] == '-';
	return find(&key->column, name + strspn(name, "+-"), style, scope);
}

int layout_init(struct layout *layout, const struct layout_request *request,
		const struct scope *scope)
{
	const struct texts *sort = request->sort;
	int err;

	*layout = (struct layout){ 0 };
	err = choose_fields(layout, request, scope);
	if (!err && (!sort || !sort->count))
		return add_sort_key(layout, request->style == STYLE_LATENCY ? "max" : "cpu",
				    request->style, scope);
	for (size_t i = 0; !err && i < sort->count; i++) {
		err = add_sort_key(layout, sort->items[i], request->style, scope);
		/* An order makes no sense to a reader who cannot see its column. */
		if (!err && !layout->chosen)
			show_column(layout, &layout->order.keys[i].column, true);
	}
	return err;
}

struct fitting {
	const struct layout *layout;
	const int *widths;
	struct slot *slots;
	size_t count;
};

/* A heading leaves out the words that it shares with the one before, if it is then still unique. */
static void choose_headings(struct fitting *fitting)
{
	const char *shortened[MAX_COLUMNS], *before = "";

	for (size_t i = 0; i < fitting->count; i++) {
		const char *heading = fitting->layout->columns[fitting->slots[i].index].heading;

		shortened[i] = heading + shared_words(heading, before);
		fitting->slots[i].heading = before = heading;
	}
	for (size_t i = 0; i < fitting->count; i++) {
		size_t uses = 0;

		for (size_t k = 0; k < fitting->count; k++)
			uses += !strcmp(shortened[i], shortened[k]);
		if (uses == 1)
			fitting->slots[i].heading = shortened[i];
	}
}

/* Sets each slot's heading and width, with no text wider than text_limit, and gives their sum. */
static int measure(struct fitting *fitting, int text_limit)
{
	int total = -COLUMN_GAP;

	choose_headings(fitting);
	for (size_t i = 0; i < fitting->count; i++) {
		struct slot *slot = &fitting->slots[i];
		const struct column *column = &fitting->layout->columns[slot->index];
		int width = fitting->widths[slot->index];

		if (column->unit == UNIT_TEXT)
			width = MIN(width, text_limit);
		slot->width = MAX(width, text_width(slot->heading));
		total += slot->width + COLUMN_GAP;
	}
	return total;
}

/* Drops the least useful column, if its rank is above this one. */
static bool drop_above(struct fitting *fitting, unsigned int rank)
{
	struct slot *worst = NULL;

	for (size_t i = 0; i < fitting->count; i++) {
		if (fitting->layout->ranks[fitting->slots[i].index] > rank) {
			worst = &fitting->slots[i];
			rank = fitting->layout->ranks[worst->index];
		}
	}
	if (worst)
		memmove(worst, worst + 1,
			(fitting->slots + --fitting->count - worst) * sizeof(*worst));
	return worst;
}

/* Each stage cuts text a little shorter, and then drops columns down to a lower rank. */
static int make_room(struct fitting *fitting, int room, bool may_cut)
{
	static const struct {
		unsigned int rank;
		int text_limit;
	} stages[] = { { RANK_SPARE - 1, 60 },
		       { RANK_USEFUL, 32 },
		       { RANK_BASIC, 30 },
		       { RANK_VITAL, 22 },
		       { 0, 15 } };
	int limit = room;

	for (size_t i = 0; i < ARRAY_SIZE(stages); i++)
		while (measure(fitting, may_cut ? stages[i].text_limit : INT_MAX) > room)
			if (!drop_above(fitting, stages[i].rank))
				break;
	while (may_cut && limit > MIN_TEXT_WIDTH && measure(fitting, limit) > room)
		limit--;
	return may_cut ? limit : INT_MAX;
}

/* Whether a column is shown even if it has nothing in it: the user named it, or sorts by it. */
static bool is_pinned(const struct layout *layout, size_t index)
{
	return !layout->ranks[index] &&
	       (layout->chosen || !(layout->columns[index].flags & COLUMN_IS_KEY));
}

size_t layout_fit(const struct layout *layout, const int *widths, int room, bool may_cut,
		  struct slot slots[MAX_COLUMNS])
{
	struct fitting fitting = { .layout = layout, .widths = widths, .slots = slots };

	/* In a pipe, which columns there are must not depend on what is in them. */
	for (size_t i = 0; i < layout->nr_columns; i++)
		if (room == ANY_WIDTH
			    ? layout->ranks[i] < RANK_SPARE
			    : widths[i] || (may_cut ? is_pinned(layout, i) : !layout->ranks[i]))
			slots[fitting.count++].index = i;
	measure(&fitting, room == ANY_WIDTH ? INT_MAX : make_room(&fitting, room, may_cut));
	return fitting.count;
}
