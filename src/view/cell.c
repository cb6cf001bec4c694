// SPDX-License-Identifier: GPL-2.0
#include "view/cell.h"

#include <math.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/units.h"

long double cell_number(const struct column *column, const struct view *view, const struct row *row)
{
	if (!column->number ||
	    (column->classes &&
	     (row->work->has_many_classes || !(column->classes & CLASS_BIT(row->work->class)))))
		return NAN;
	return column->number(&(struct cell){ column, view, row });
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

bool cell_is_scaled(const struct column *column, const struct view *view, const struct row *row)
{
	const struct scope *scope = &view->interval.scope;

	if (!(column->flags & (COLUMN_OF_COUNTER | COLUMN_OF_IPC)) ||
	    isnan(cell_number(column, view, row)))
		return false;
	if (column->flags & COLUMN_OF_COUNTER)
		return counter_is_scaled(&row->counters->of[column->argument]);
	return counter_is_scaled(&row->counters->of[counter_find(scope, "cycles")]) ||
	       counter_is_scaled(&row->counters->of[counter_find(scope, "instructions")]);
}

char *cell_text(const struct column *column, const struct view *view, const struct row *row)
{
	return (column->full_text ?: column->text)(&(struct cell){ column, view, row });
}

char *cell_format(const struct column *column, const struct view *view, const struct row *row)
{
	long double number = cell_number(column, view, row);

	if (column->text) {
		char *raw = cell_text(column, view, row), *text = text_printable(raw ?: "-");

		free(raw);
		return text;
	}
	if (isnan(number))
		return xstrdup(column->flags & COLUMN_OF_COUNTER ? "not counted" : "-");
	if (cell_is_scaled(column, view, row))
		return xasprintf(SCALED_MARK "%s",
				 format_number(NUMBER_BUFFER, column->unit, number));
	return xstrdup(format_number(NUMBER_BUFFER, column->unit, number));
}

char *cell_plain(const struct column *column, const struct view *view, const struct row *row)
{
	long double number = cell_number(column, view, row);

	if (column->text)
		return column->text(&(struct cell){ column, view, row });
	if (isnan(number))
		return NULL;
	if (column->unit == UNIT_INSTANT)
		return xstrdup(format_instant(NUMBER_BUFFER, to_integer(number)));
	if (number != floorl(number))
		return xasprintf("%.4Lf", number);
	return xstrdup(format_fixed(NUMBER_BUFFER, to_integer(number), 0));
}

char *cell_cut(const struct column *column, const char *text, int width)
{
	return (column->flags & COLUMN_IS_PATH ? text_cut_left : text_cut)(text, width);
}
