// SPDX-License-Identifier: GPL-2.0
#include "diff/columns.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/column_name.h"

#define KEY_DEFAULT(constant, ...) { COL_##constant, 0, false },

/* A narrow table drops the highest rank first. Maxima are left out: they grow with the run. */
/* clang-format off */
static const struct {
	enum column_id id;
	unsigned int rank;
	bool data_only;
} defaults[] = {
	{ COL_CLASS, 2, false },
	{ COL_NAME, 0, false },
	{ COL_QUEUE, 0, true },
	{ COL_PARENT, 0, true },
	{ COL_CPUS, 0, false },
	BLAME_KEYS(KEY_DEFAULT)
	{ COL_PERCENT, 0, false },
	{ COL_RATE, 1, false },
	{ COL_RUN_AVG, 7, false },
	{ COL_RUN_P99, 0, true },
	{ COL_DELAY_AVG, 0, true },
	{ COL_DELAY_P99, 8, false },
};
/* clang-format on */

/* A total says more about the length of a run than about the kernel, so its rate is used. */
static const char *as_rate(const char *name)
{
	struct column column;

	if (column_find(&column, name, NULL, false))
		return name;
	if (column.id == COL_COUNT)
		return column_at(COL_RATE)->name;
	if (column.id == COL_CPU || column.id == COL_RUN_TOTAL)
		return column_at(COL_PERCENT)->name;
	return name;
}

static void add_as_rates(struct texts *names, const struct texts *typed)
{
	for (size_t i = 0; i < typed->count; i++) {
		int signs = (int)strspn(typed->items[i], "+-");

		*APPEND(names->items, names->count) = xasprintf("%.*s%s", signs, typed->items[i],
								as_rate(typed->items[i] + signs));
	}
}

static void add_defaults(struct texts *fields, const struct scope *scope, bool is_data)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		const struct column *column = column_at(defaults[i].id);

		if (column_available(column, scope) && (is_data || !defaults[i].data_only) &&
		    (column->id != COL_CPUS || (scope->by & BY_CPU)))
			texts_add(fields, column->name);
	}
}

static void set_rank(struct layout *layout, enum column_id id, unsigned int rank)
{
	int at = layout_index(layout, id);

	if (at >= 0)
		layout->ranks[at] = rank;
}

static int check_order(struct layout *layout)
{
	for (size_t i = 0; i < layout->order.nr_keys; i++) {
		const struct column *column = &layout->order.keys[i].column;

		if (column->unit == UNIT_TEXT)
			return log_fail(-EINVAL,
					"diff sorts by the size of a change, and '%s' has none",
					column->name);
		set_rank(layout, column->id, 0);
	}
	return 0;
}

int diff_layout(struct layout *layout, const struct layout_request *request,
		const struct scope *scope)
{
	bool amends = !request->fields->count || strchr("+-", request->fields->items[0][0]);
	struct texts fields = { 0 }, sort = { 0 };
	int err;

	add_as_rates(&sort, request->sort);
	if (amends)
		add_defaults(&fields, scope, request->every_column);
	for (size_t i = 0; amends && i < sort.count; i++)
		texts_add(&fields, sort.items[i] + strspn(sort.items[i], "+-"));
	add_as_rates(&fields, request->fields);
	texts_add(&sort, column_at(COL_PERCENT)->name);
	err = layout_init(layout, &(struct layout_request){ .fields = &fields, .sort = &sort },
			  scope);
	for (size_t i = 0; amends && i < ARRAY_SIZE(defaults); i++)
		set_rank(layout, defaults[i].id, defaults[i].rank);
	texts_free(&fields);
	texts_free(&sort);
	return err ?: check_order(layout);
}
