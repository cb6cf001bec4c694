// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <unistd.h>

#include "format/json/report.h"
#include "format/json/saved.h"
#include "model/trim.h"
#include "unit.h"
#include "view/sort.h"

/* Saves the intervals in memory, and opens them for reading. */
static struct saved *save(const struct interval *intervals, size_t count)
{
	FILE *file = fdopen(memfd_create("saved", 0), "w");
	char *path = xasprintf("/proc/self/fd/%d", fileno(file));
	struct saved *saved = NULL;

	for (size_t i = 0; i < count; i++) {
		struct view view;

		view_build(&view, &intervals[i], &intervals[i].scope, NULL);
		json_write(file, &view, false);
		view_free(&view);
	}
	assert_int_equal(saved_open(&saved, path), 0);
	fclose(file);
	free(path);
	return saved;
}

static void assert_reads(struct saved *saved, const struct interval *expected)
{
	struct interval interval = { 0 };

	assert_int_equal(saved_read(saved, &interval), 1);
	assert_int_equal(interval.nr_rows, expected->nr_rows);
	for_each_row(row, expected) {
		const struct row *found = interval_find(&interval, row->work, row->cpu);

		assert_non_null(found);
		assert_same_sums(row, found);
	}
	interval_free(&interval);
}

TEST(intervals_read_back_in_any_order)
{
	struct interval intervals[5], none = { 0 };
	off_t offsets[ARRAY_SIZE(intervals)];
	struct saved *saved;

	for (size_t i = 0; i < ARRAY_SIZE(intervals); i++) {
		intervals[i] = empty_interval(BY_TASK);
		intervals[i].start_ns = i * intervals[i].elapsed_ns;
		add_random_atoms(&intervals[i], 100 * (int)i);
		interval_trim(&intervals[i], 100, NULL, NULL);
	}
	saved = save(intervals, ARRAY_SIZE(intervals));
	for (size_t i = 0; i < ARRAY_SIZE(intervals); i++) {
		offsets[i] = saved_tell(saved);
		assert_reads(saved, &intervals[i]);
	}
	assert_int_equal(saved_read(saved, &none), 0);
	for (size_t i = ARRAY_SIZE(intervals); i-- > 0;) {
		assert_int_equal(saved_seek(saved, offsets[i]), 0);
		assert_reads(saved, &intervals[i]);
		interval_free(&intervals[i]);
	}
	saved_close(saved);
}

TEST(every_kind_of_blame_reads_back)
{
	static const struct blame blames[] = {
		{ .other = true },
		{ .task = { 5, OTHER_NAME }, .source.work = { CLASS_SOFTIRQ, "TIMER" } },
		{ .task = { 6, "\xff\xfe\xfd cut \xe7\xbd" }, .source.task = { 0, "idle" } },
		{ .cgroup = { 30, UINT64_MAX, "/a \"b\"" }, .source_cgroup = { 30, 1, "/" } },
		{ .source_stack = "inner\nouter\n" },
	};
	struct interval interval = empty_interval(BY_BLAME);
	struct saved *saved;

	for (size_t i = 0; i < ARRAY_SIZE(blames); i++)
		add_atom(&interval, &(struct work){ CLASS_IRQ, "eth0", .blame = blames[i] }, 0,
			 500);
	saved = save(&interval, 1);
	assert_reads(saved, &interval);
	saved_close(saved);
	interval_free(&interval);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intervals_read_back_in_any_order),
		cmocka_unit_test(every_kind_of_blame_reads_back),
	};

	return cmocka_run_group_tests_name("saved", tests, NULL, NULL);
}
