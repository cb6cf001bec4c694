// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "unit.h"
#include "view/cell.h"
#include "view/column_name.h"
#include "view/filter.h"
#include "view/layout.h"
#include "view/tree.h"

static const struct work net_rx = { CLASS_SOFTIRQ, "NET_RX", .number = 3 };
static const struct work poll_eth0 = { CLASS_NAPI, "eth0", .number = NO_NUMBER,
				       .parent = { CLASS_SOFTIRQ, "NET_RX" } };

static struct scope everything(unsigned int by)
{
	return (struct scope){ .classes = ALL_CLASSES, .by = by, .delay = true };
}

TEST(every_grouping_has_the_same_totals)
{
	struct interval interval = empty_interval(BY_TASK);
	uint64_t work_ns[TEST_CPUS] = { 0 };

	add_random_atoms(&interval, 2000);
	for_each_row(row, &interval)
		if (!row->work->parent.name && row->work->class != CLASS_SCHED)
			work_ns[row->cpu] += row->cpu_ns;
	for (unsigned int by = 0; by <= BY_ALL; by++) {
		struct scope scope = everything(by);
		struct view view;

		view_build(&view, &interval, &scope, NULL);
		assert_same_totals(&interval, &view.interval);
		for (int cpu = 0; cpu < TEST_CPUS; cpu++) {
			assert_int_equal(view.loads[cpu].work_ns, work_ns[cpu]);
			assert_true(work_ns[cpu] <= work_ns[view.busiest_cpu]);
		}
		assert_int_equal(view.nr_lines, view.interval.nr_rows);
		view_free(&view);
	}
	interval_free(&interval);
}

static void assert_sorted(const struct view *view, const struct sort_key *key)
{
	long double before = key->reversed ? -INFINITY : INFINITY;

	for (size_t i = 0; i < view->nr_lines; i++) {
		long double value = cell_number(&key->column, view, view->lines[i].row);

		if (view->lines[i].nested)
			continue;
		assert_true(isnan(value) || (key->reversed ? value >= before : value <= before));
		before = value;
	}
}

TEST(every_number_sorts_both_ways_with_unknowns_last)
{
	struct interval interval = empty_interval(BY_TASK);
	struct scope scope = everything(BY_TASK);
	struct view view;

	add_random_atoms(&interval, 500);
	view_build(&view, &interval, &scope, NULL);
	for (size_t i = 0; column_at(i / 2); i++) {
		struct order order = { .keys = { { *column_at(i / 2), i % 2 } }, .nr_keys = 1 };

		view_sort(&view, &order);
		assert_sorted(&view, &order.keys[0]);
	}
	view_free(&view);
	interval_free(&interval);
}

TEST(parts_hang_under_the_parent_on_their_own_cpu)
{
	static const struct {
		enum line_kind kind;
		int cpu;
		uint64_t cpu_ns;
	} expected[] = {
		{ LINE_ROOT, 1, 900 }, { LINE_PART, 1, 600 }, { LINE_OWN, 1, 300 },
		{ LINE_ROOT, 0, 700 }, { LINE_ROOT, 2, 50 },
	};
	struct interval interval = empty_interval(0);
	struct view view;
	struct tree tree;

	add_atom(&interval, &poll_eth0, 1, 600);
	add_atom(&interval, &poll_eth0, 2, 50);
	add_atom(&interval, &net_rx, 0, 700);
	add_atom(&interval, &net_rx, 1, 900);
	view_build(&view, &interval, &interval.scope, NULL);
	tree = tree_of(&view, true);
	assert_int_equal(tree.nr_lines, ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		assert_int_equal(tree.lines[i].kind, expected[i].kind);
		assert_int_equal(tree.lines[i].row->cpu, expected[i].cpu);
		assert_int_equal(tree.lines[i].cpu_ns, expected[i].cpu_ns);
	}
	assert_int_equal(view.total.work_ns, 1600);
	free(tree.lines);
	view_free(&view);
	interval_free(&interval);
}

TEST(names_match_in_every_spelling)
{
	struct work irq = { CLASS_IRQ, "eth0", .number = 41 };
	struct work item = { CLASS_WORKQUEUE, "end_io", "xfs", "log", .number = NO_NUMBER };

	assert_true(filter_matches("(s)NET_RX:3", &net_rx));
	assert_true(filter_matches("net_*", &net_rx));
	assert_true(filter_matches("eth0:41", &irq));
	assert_true(filter_matches("(w)end_io", &item));
	assert_true(filter_matches("end_io [xfs] (log)", &item));
	assert_true(filter_matches("log", &item));
	assert_false(filter_matches("eth0:4", &irq));
	assert_false(filter_matches("*1", &irq));
	assert_false(filter_matches("NET", &net_rx));
}

TEST(every_column_is_found_by_its_name_and_by_its_key)
{
	for (size_t i = 0; column_at(i); i++) {
		char *key = column_key(column_at(i));
		struct column found;

		assert_int_equal(column_find(&found, column_at(i)->name, NULL, true), 0);
		assert_string_equal(found.name, column_at(i)->name);
		assert_int_equal(column_find(&found, key, NULL, false), 0);
		assert_string_equal(found.name, column_at(i)->name);
		free(key);
	}
}

TEST(columns_fit_any_room_and_the_name_stays)
{
	struct scope scope = everything(0);

	for (int round = 0; round < 1000; round++) {
		struct layout_request request = { .style = round % 3 };
		int room = 20 + (int)random_below(230), widths[MAX_COLUMNS], total = -COLUMN_GAP;
		struct slot slots[MAX_COLUMNS];
		struct layout layout;
		bool has_name = false;

		assert_int_equal(layout_init(&layout, &request, &scope), 0);
		/* A stack goes under its row. */
		layout.nr_columns -= layout_has(&layout, COLUMN_IS_STACK);
		for (size_t i = 0; i < layout.nr_columns; i++)
			widths[i] =
				1 + (int)random_below(layout.columns[i].unit == UNIT_TEXT ? 90 : 8);
		for (size_t i = 0, count = layout_fit(&layout, widths, room, true, slots);
		     i < count; i++) {
			const struct column *column = &layout.columns[slots[i].index];

			assert_true(column->unit == UNIT_TEXT ||
				    slots[i].width >= widths[slots[i].index]);
			has_name |= column->id == COL_NAME;
			total += slots[i].width + COLUMN_GAP;
		}
		assert_true(has_name);
		assert_in_range(total, 1, room);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_grouping_has_the_same_totals),
		cmocka_unit_test(every_number_sorts_both_ways_with_unknowns_last),
		cmocka_unit_test(parts_hang_under_the_parent_on_their_own_cpu),
		cmocka_unit_test(names_match_in_every_spelling),
		cmocka_unit_test(every_column_is_found_by_its_name_and_by_its_key),
		cmocka_unit_test(columns_fit_any_room_and_the_name_stays),
	};

	return cmocka_run_group_tests_name("view", tests, NULL, NULL);
}
