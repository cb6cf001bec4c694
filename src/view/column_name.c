// SPDX-License-Identifier: GPL-2.0
#include "view/column_name.h"

#include <errno.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"

char *column_key(const struct column *column)
{
	const char *suffix = column->unit == UNIT_INSTANT ? "_s" : "";

	return text_to_key(
		xasprintf("%s%s", column->name, column->unit == UNIT_NS ? "_ns" : suffix));
}

static const struct column *find_by_name(const char *name)
{
	for (size_t i = 0; column_at(i); i++)
		if (text_same_word(name, column_at(i)->name))
			return column_at(i);
	return NULL;
}

static const struct column *find_by_key(const char *name)
{
	const struct column *found = NULL;

	for (size_t i = 0; column_at(i) && !found; i++) {
		char *key = column_key(column_at(i));

		found = text_same_word(name, key) ? column_at(i) : NULL;
		free(key);
	}
	return found;
}

static const struct column *find_by_other_name(const char *name, bool bare_is_delay)
{
	static const struct {
		const char *name;
		enum column_id id;
	} synonyms[] = {
		{ "runtime", COL_RUN_TOTAL }, { "run", COL_RUN_AVG }, { "delay", COL_DELAY_AVG },
		{ "%cpu", COL_PERCENT },      { "time", COL_CPU },    { "cpu-time", COL_CPU },
	};
	const struct column *found;
	char *full;

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (text_same_word(name, synonyms[i].name))
			return column_at(synonyms[i].id);
	full = xasprintf("%s.%s", bare_is_delay ? "delay" : "run", name);
	found = find_by_key(name) ?: find_by_name(full) ?: find_by_key(full);
	free(full);
	return found;
}

int column_find(struct column *column, const char *name, const struct scope *scope,
		bool bare_is_delay)
{
	const struct column *found = find_by_name(name) ?: find_by_other_name(name, bare_is_delay);
	int counter = scope ? counter_find(scope, name) : -ENOENT;

	if (!found && counter < 0)
		return -ENOENT;
	*column = found ? *found : counter_column(scope, counter);
	return 0;
}
