// SPDX-License-Identifier: GPL-2.0
/* Tests a condition on one interval. */
#include "cmd/condition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/vectors.h"
#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/filter.h"
#include "view/label.h"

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

static bool holds(struct test *test, const struct view *view, const struct line *line)
{
	long double value;

	if (line->kind == LINE_OWN || !matches(test->condition, line->row->work))
		return false;
	value = column_number(&test->condition->column, view, line);
	test->found |= FOUND_NAME | FOUND_WORK | (isnan(value) ? 0 : FOUND_FIGURE);
	return compare(test->condition, value);
}

static bool is_unfinished(const struct column *column, const struct row *row)
{
	return (column->of_delay ? &row->delay : &row->run)->max.start_ns == UNFINISHED;
}

static void add_finding(struct test *test, const struct view *view, unsigned int by,
			const struct line *line)
{
	const struct column *column = &test->condition->column;
	char *label = label_work(line->row->work);
	char *keys = describe_keys(line->row, by);
	char *value = column_format(column, view, line);
	char *text = xasprintf("%s/%s%s has %s %s", class_name(line->row->work->class), label, keys,
			       column->name, value);

	if (is_unfinished(column, line->row))
		text_append(&text, " and is still %s",
			    flight_state_name(column->of_delay ? FLIGHT_PENDING : FLIGHT_RUNNING));
	/* A newline in a name must not begin a line. */
	*APPEND(test->findings->items, test->findings->count) = text_printable(text);
	test->found |= FOUND_TRUE;
	free(text);
	free(value);
	free(keys);
	free(label);
}

static void test_splits(struct test *test, const struct view *view)
{
	for (const struct line *line = view->lines; line < view->lines + view->nr_lines; line++) {
		const struct work *whole;

		if (!holds(test, view, line))
			continue;
		add_finding(test, view, view->interval.scope.by, line);
		whole = work_under(line->row->work, view->interval.scope.by & BY_SUMS);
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
	if (!strcmp(test->condition->column.name, pending ? "delay.max" : "run.max")) {
		struct row *row = interval_row(sums, work, ALL_CPUS);
		struct figure *figure = pending ? &row->delay : &row->run;

		figure->count++;
		if (flight->age_ns > figure->max.ns)
			figure->max =
				(struct maximum){ .ns = flight->age_ns, .start_ns = UNFINISHED };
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
	for (const struct line *line = sums.lines; line < sums.lines + sums.nr_lines; line++)
		if (holds(test, &sums, line) &&
		    (!interval_find(&test->named, line->row->work, ALL_CPUS) ||
		     is_unfinished(&test->condition->column, line->row)))
			add_finding(test, &sums, 0, line);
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
	       (!column->of_delay || class_has(class, HAS_DELAY));
}

/* A vector that was traced and has no row did not run: its counts are zero, and it has no times. */
static void test_idle_vectors(struct test *test, const struct view *view)
{
	const struct condition *condition = test->condition;

	for (size_t i = 0; vector_at(i); i++) {
		struct row row = { .work = vector_at(i), .cpu = ALL_CPUS };
		struct line line = { .kind = LINE_ROOT, .row = &row };

		if (!matches(condition, row.work) || !filter_work(&view->interval.scope, row.work))
			continue;
		test->found |= FOUND_NAME | FOUND_WORK;
		if (can_have(row.work->class, &condition->column))
			test->found |= FOUND_FIGURE;
		if (compare(condition, column_number(&condition->column, view, &line)))
			add_finding(test, view, 0, &line);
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
