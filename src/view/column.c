// SPDX-License-Identifier: GPL-2.0
/* Finding a column by its name, and spelling its values. */
#include "view/column.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/label.h"
#include "view/units.h"

char *column_key(const struct column *column)
{
	const char *suffix = column->unit == UNIT_INSTANT ? "_s" : "";

	return text_to_key(
		xasprintf("%s%s", column->name, column->unit == UNIT_NS ? "_ns" : suffix));
}

int counter_find(const struct scope *scope, const char *name)
{
	for (size_t i = 0; i < scope->counters.count; i++) {
		const char *counter = scope->counters.items[i];

		if (text_same_word(counter, name) ||
		    (!strcmp(counter, "cpu-cycles") && text_same_word(name, "cycles")))
			return (int)i;
	}
	return -ENOENT;
}

uint64_t counter_scale(const struct counter *counter)
{
	unsigned __int128 scaled = (unsigned __int128)counter->raw * counter->enabled_ns;

	if (!counter_is_scaled(counter))
		return counter->raw;
	return MIN(scaled / counter->running_ns, UINT64_MAX);
}

bool counter_is_scaled(const struct counter *counter)
{
	return counter->running_ns && counter->running_ns < counter->enabled_ns;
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
	static const char *const synonyms[][2] = {
		{ "runtime", "run.total" }, { "run", "run.avg" }, { "delay", "delay.avg" },
		{ "%cpu", "percent" },	    { "time", "cpu" },	  { "cpu-time", "cpu" },
	};
	const struct column *found;
	char *full;

	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (text_same_word(name, synonyms[i][0]))
			return find_by_name(synonyms[i][1]);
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

/* Of the columns that come from counters, the ratios need two in particular. */
static bool lacks_counters(const struct column *column, const struct scope *scope)
{
	return column->counted && column->unit == UNIT_RATIO &&
	       (counter_find(scope, "cycles") < 0 || counter_find(scope, "instructions") < 0);
}

bool column_available(const struct column *column, const struct scope *scope)
{
	return !(column->needs & ~scope->by) && (scope->delay || !column->of_delay) &&
	       !lacks_counters(column, scope);
}

int column_check(const struct column *column, const struct scope *scope)
{
	if (column_available(column, scope))
		return 0;
	if (column->needs)
		return log_fail(-EINVAL, "column '%s' needs --by %s", column->name, column->name);
	if (column->of_delay)
		return log_fail(-EINVAL, "column '%s' needs delays, which --no-delay turns off",
				column->name);
	return log_fail(-EINVAL, "column '%s' needs --counters=cycles,instructions", column->name);
}

static bool is_blank(const struct column *column, const struct line *line)
{
	return line->kind == LINE_OWN && !column->has_own;
}

long double column_number(const struct column *column, const struct view *view,
			  const struct line *line)
{
	if (!column->number || is_blank(column, line) ||
	    (column->classes && !(column->classes & CLASS_BIT(line->row->work->class))))
		return NAN;
	return column->number(&(struct cell){ column, view, line, line->row, false });
}

static uint64_t to_integer(long double number)
{
	return number < (long double)UINT64_MAX ? (uint64_t)number : UINT64_MAX;
}

static char *format_number(char *buffer, enum unit unit, long double number)
{
	switch (unit) {
	case UNIT_SCALED:
		return format_scaled(buffer, (double)number);
	case UNIT_RATIO:
		snprintf(buffer, NUMBER_LEN, "%.2Lf", number);
		return buffer;
	case UNIT_PERCENT:
		return format_percent(buffer, (double)number);
	case UNIT_NS:
		return format_ns(buffer, to_integer(number));
	case UNIT_INSTANT:
		return format_instant(buffer, to_integer(number));
	default:
		return format_fixed(buffer, to_integer(number), 0);
	}
}

bool column_is_scaled(const struct column *column, const struct view *view, const struct line *line)
{
	const struct counter *counters = line->row->counters;
	const struct scope *scope = &view->interval.scope;

	if (!column->counted || !counters || isnan(column_number(column, view, line)))
		return false;
	if (column->unit != UNIT_RATIO)
		return counter_is_scaled(&counters[column->argument]);
	return counter_is_scaled(&counters[counter_find(scope, "cycles")]) ||
	       counter_is_scaled(&counters[counter_find(scope, "instructions")]);
}

char *column_format(const struct column *column, const struct view *view, const struct line *line)
{
	long double number = column_number(column, view, line);
	char *raw, *text;

	if (is_blank(column, line))
		return xstrdup("");
	if (column->number && isnan(number))
		return xstrdup(column->counted && column->unit != UNIT_RATIO ? "not counted" : "-");
	if (column_is_scaled(column, view, line))
		return xasprintf(SCALED_MARK "%s",
				 format_number(NUMBER_BUFFER, column->unit, number));
	if (column->number)
		return xstrdup(format_number(NUMBER_BUFFER, column->unit, number));
	raw = column->text(&(struct cell){ column, view, line, line->row, false });
	text = text_printable(raw ?: "-");
	free(raw);
	return text;
}

char *column_plain(const struct column *column, const struct view *view, const struct line *line)
{
	long double number = column_number(column, view, line);

	if (column->text && !is_blank(column, line))
		return column->text(&(struct cell){ column, view, line, line->row, true });
	if (isnan(number))
		return NULL;
	if (column->unit == UNIT_INSTANT)
		return xstrdup(format_instant(NUMBER_BUFFER, to_integer(number)));
	if (number != floorl(number))
		return xasprintf("%.4Lf", number);
	return xstrdup(format_fixed(NUMBER_BUFFER, to_integer(number), 0));
}
