// SPDX-License-Identifier: GPL-2.0
#include "condition/condition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/vectors.h"
#include "util/base.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/describe.h"
#include "view/filter.h"
#include "view/sort.h"

/* In place of the start of a maximum, this marks one that is the age of an unfinished atom. */
#define UNFINISHED UINT64_MAX

struct test {
	const struct condition *condition;
	struct texts *findings;
	unsigned int found;
	struct interval named; /* used as a set: the works of which a split is in the findings */
};

static bool names_any_work(const struct condition *condition)
{
	return !strcmp(condition->glob, "*");
}

static bool matches(const struct condition *condition, const struct work *work)
{
	return (condition->classes & CLASS_BIT(work->class)) &&
	       (names_any_work(condition) || filter_matches(condition->glob, work));
}

static bool compare(const struct condition *condition, long double value)
{
	if (isnan(value))
		return false;
	if (value == condition->limit)
		return condition->holds_if & EQUAL;
	return condition->holds_if & (value < condition->limit ? BELOW : ABOVE);
}

static bool holds(struct test *test, const struct view *view, const struct row *row)
{
	long double value;

	if (!matches(test->condition, row->work))
		return false;
	value = cell_number(&test->condition->column, view, row);
	test->found |= FOUND_NAME | FOUND_WORK | (isnan(value) ? 0 : FOUND_FIGURE);
	return compare(test->condition, value);
}

static bool is_unfinished(const struct column *column, const struct row *row)
{
	return (column->flags & COLUMN_OF_DELAY ? &row->delay : &row->run)->max.start_ns ==
	       UNFINISHED;
}

static void add_finding(struct test *test, const struct view *view, unsigned int by,
			const struct row *row)
{
	const struct column *column = &test->condition->column;
	char *name = describe_work(row->work);
	char *keys = describe_keys(row, by);
	char *value = cell_format(column, view, row);
	char *text = xasprintf("%s/%s%s has %s %s", class_name(row->work->class), name, keys,
			       column->name, value);

	if (is_unfinished(column, row))
		text_append(&text, " and is still %s",
			    flight_state_name(column->flags & COLUMN_OF_DELAY ? FLIGHT_PENDING
									      : FLIGHT_RUNNING));
	/* A newline in a name must not begin a line. */
	*APPEND(test->findings->items, test->findings->count) = text_printable(text);
	test->found |= FOUND_TRUE;
	free(text);
	free(value);
	free(keys);
	free(name);
}

static void test_splits(struct test *test, const struct view *view)
{
	for (size_t i = 0; i < view->nr_lines; i++) {
		const struct row *row = view->lines[i].row;
		const struct work *whole;

		if (!holds(test, view, row))
			continue;
		add_finding(test, view, view->interval.scope.by, row);
		whole = work_under(row->work, view->interval.scope.by & BY_SUMS);
		interval_row(&test->named, whole, ALL_CPUS);
		work_release(whole);
	}
}

/* A running atom's run time will be at least its age, and so will a pending atom's delay. */
static void count_flight(struct test *test, struct interval *sums, const struct flight *flight)
{
	const struct work *work = work_under(flight->work, sums->scope.by);
	bool pending = flight->state == FLIGHT_PENDING;

	/* A work that is asked for by name is tested even if it has finished nothing. */
	if (!names_any_work(test->condition))
		interval_row(sums, work, ALL_CPUS);
	if (test->condition->column.id == (pending ? COL_DELAY_MAX : COL_RUN_MAX)) {
		struct row *row = interval_row(sums, work, ALL_CPUS);
		struct figure *figure = pending ? &row->delay : &row->run;

		figure->count++;
		if (flight->age_ns > figure->max.ns)
			figure_set_max(figure, &(struct maximum){ .ns = flight->age_ns,
								  .start_ns = UNFINISHED });
	}
	work_release(work);
}

/* Each work as a whole: the sum of its splits, and what it has not finished. */
static void test_sums(struct test *test, const struct view *view)
{
	struct scope unsplit = view->interval.scope;
	struct view sums;

	unsplit.by &= BY_SUMS;
	unsplit.names.count = 0;
	view_gather(&sums, &view->interval, &unsplit);
	for (size_t i = 0; i < view->interval.nr_flights; i++)
		count_flight(test, &sums.interval, &view->interval.flights[i]);
	view_sort(&sums, NULL);
	for (size_t i = 0; i < sums.nr_lines; i++) {
		const struct row *row = sums.lines[i].row;

		if (holds(test, &sums, row) && (!interval_find(&test->named, row->work, ALL_CPUS) ||
						is_unfinished(&test->condition->column, row)))
			add_finding(test, &sums, 0, row);
	}
	view_free(&sums);
}

static bool has_row(const struct condition *condition, const struct view *view)
{
	for_each_row(row, &view->interval)
		if (matches(condition, row->work))
			return true;
	return false;
}

static bool can_have(enum work_class class, const struct column *column)
{
	return (!column->classes || (column->classes & CLASS_BIT(class))) &&
	       (!(column->flags & COLUMN_OF_DELAY) || class_has(class, HAS_DELAY));
}

/* A vector that was traced and has no row did not run: its counts are zero, and it has no times. */
static void test_idle_vectors(struct test *test, const struct view *view)
{
	const struct condition *condition = test->condition;

	for (size_t i = 0; vector_at(i); i++) {
		struct row row = { .work = vector_at(i), .cpu = ALL_CPUS };

		if (!matches(condition, row.work) || !filter_work(&view->interval.scope, row.work))
			continue;
		test->found |= FOUND_NAME | FOUND_WORK;
		if (can_have(row.work->class, &condition->column))
			test->found |= FOUND_FIGURE;
		if (compare(condition, cell_number(&condition->column, view, &row)))
			add_finding(test, view, 0, &row);
	}
}

unsigned int condition_test(const struct condition *condition, const struct view *view,
			    struct texts *findings)
{
	struct test test = { .condition = condition, .findings = findings };
	unsigned int by = view->interval.scope.by;

	if (by & ~BY_SUMS)
		test_splits(&test, view);
	test_sums(&test, view);
	if (names_any_work(condition))
		test.found |= FOUND_NAME;
	else if (!(by & BY_SUMS) && !(test.found & FOUND_FIGURE) && !has_row(condition, view))
		test_idle_vectors(&test, view);
	interval_free(&test.named);
	return test.found;
}
