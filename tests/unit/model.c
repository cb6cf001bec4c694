// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "model/trim.h"
#include "unit.h"

TEST(buckets_cover_every_time_once)
{
	assert_int_equal(bucket_low_ns(0), 0);
	for (unsigned int bucket = 0; bucket < HIST_BUCKETS; bucket++) {
		assert_true(bucket_low_ns(bucket) < bucket_high_ns(bucket));
		assert_int_equal(bucket_of(bucket_low_ns(bucket)), bucket);
		assert_int_equal(bucket_of(bucket_high_ns(bucket) - 1), bucket);
	}
	assert_int_equal(bucket_of(UINT64_MAX), HIST_BUCKETS - 1);
	assert_true(bucket_of(60 * NS_PER_S) < HIST_BUCKETS - 1);
}

static int compare_times(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

TEST(percentiles_are_within_a_sixteenth)
{
	static const unsigned int per_milles[] = { 500, 900, 990, 999 };

	for (int round = 0; round < 200; round++) {
		size_t count = 1 + random_below(round % 2 ? 5 : 3000);
		uint64_t *times = xcalloc(count, sizeof(*times));
		struct figure figure = { 0 };

		for (size_t i = 0; i < count; i++) {
			times[i] = random_ns();
			observe(&figure, times[i], 0);
		}
		qsort(times, count, sizeof(*times), compare_times);
		assert_int_equal(figure.max.ns, times[count - 1]);
		for (size_t i = 0; i < ARRAY_SIZE(per_milles); i++) {
			uint64_t truth = times[(count * per_milles[i] + 999) / 1000 - 1];

			assert_in_range(figure_percentile_ns(&figure, per_milles[i]),
					truth - truth / 16, truth + truth / 16);
		}
		figure_free(&figure);
		free(times);
	}
}

TEST(intervals_add_up_to_the_whole)
{
	struct interval whole = empty_interval(0), sum = { 0 };

	for (int round = 0; round < 30; round++) {
		struct interval one = empty_interval(0);

		for (int i = 0; i < 100; i++) {
			struct work work = { CLASS_IRQ, "eth0", .number = (int)random_below(40) };
			int cpu = (int)random_below(TEST_CPUS);
			uint64_t ns = random_ns();

			add_atom(&one, &work, cpu, ns);
			add_atom(&whole, &work, cpu, ns);
		}
		one.lost.unpaired = 2;
		interval_add(&sum, &one);
		interval_free(&one);
	}
	assert_int_equal(sum.elapsed_ns, 30 * NS_PER_S);
	assert_int_equal(sum.lost.unpaired, 60);
	assert_int_equal(sum.nr_rows, whole.nr_rows);
	for_each_row(row, &whole)
		assert_same_sums(row, interval_find(&sum, row->work, row->cpu));
	interval_free(&whole);
	interval_free(&sum);
}

TEST(trimming_keeps_totals_and_counts_what_it_folds)
{
	struct interval whole = empty_interval(BY_TASK), trimmed = { 0 };
	uint64_t folded = 0;

	add_random_atoms(&whole, 5000);
	interval_add(&trimmed, &whole);
	interval_trim(&trimmed, whole.nr_rows, NULL, NULL);
	assert_int_equal(trimmed.nr_rows, whole.nr_rows);
	interval_trim(&trimmed, 50, NULL, NULL);
	assert_in_range(trimmed.nr_rows, 51, 100);
	assert_same_totals(&whole, &trimmed);
	for_each_row(row, &trimmed)
		folded += work_is_overflow(row->work) ? row->count : 0;
	assert_true(folded > 0);
	assert_int_equal(trimmed.lost.overflow, folded);
	interval_free(&whole);
	interval_free(&trimmed);
}

TEST(flights_of_one_work_keep_the_oldest)
{
	const struct work *work = work_intern(&(struct work){ CLASS_WORKQUEUE, .name = "flush" });
	struct interval interval = { 0 };

	for (int cpu = 0; cpu < 3; cpu++)
		interval_add_flight(&interval, &(struct flight){ .work = work,
								 .count = 2,
								 .age_ns = cpu == 1 ? 9 : 5,
								 .cpu = cpu });
	interval_join_flights(&interval);
	assert_int_equal(interval.nr_flights, 1);
	assert_int_equal(interval.flights[0].count, 6);
	assert_int_equal(interval.flights[0].cpu, 1);
	interval_free(&interval);
	work_release(work);
}

TEST(equal_works_are_one_pointer)
{
	char name[] = "flush";
	const struct work *a = work_intern(&(struct work){ .name = name, .queue = "" });
	const struct work *b = work_intern(&(struct work){ .name = "flush", .queue = "" });
	const struct work *other = work_intern(&(struct work){ .name = "flush", .module = "" });

	name[0] = 'X';
	assert_ptr_equal(a, b);
	assert_ptr_not_equal(a, other);
	assert_string_equal(a->name, "flush");
	work_release(a);
	work_release(b);
	work_release(other);
}

TEST(a_task_may_be_named_other)
{
	const struct work *task =
		work_intern(&(struct work){ CLASS_SCHED, OTHER_NAME, .number = 5 });
	const struct work *rest = work_overflow(task);

	assert_false(work_is_overflow(task));
	assert_true(work_is_overflow(rest));
	work_release(task);
	work_release(rest);
}

TEST(cpu_lists_read_back)
{
	for (int round = 0; round < 200; round++) {
		struct cpu_set set = { 0 }, again = { 0 };
		uint64_t span = round % 2 ? 70 : MAX_CPUS;
		char *list;

		for (uint64_t i = random_below(100); i < 100; i++)
			cpus_add(&set, (int)random_below(span));
		list = cpus_format(&set);
		assert_int_equal(cpus_parse(&again, list), 0);
		assert_memory_equal(&set, &again, sizeof(set));
		free(list);
	}
}

TEST(cpu_lists_as_people_type_them)
{
	static const char *const bad[] = { "", "a", "-1", "3-1", "1-", "1,,2", "1.5", "0x1" };
	struct cpu_set set = { 0 };

	assert_int_equal(cpus_parse(&set, " 5, 0 ,2 - 4,63-64\r\n"), 0);
	assert_owned_text(cpus_format(&set), "0,2-5,63-64");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_int_equal(cpus_parse(&set, bad[i]), -EINVAL);
	assert_int_equal(cpus_parse(&set, "0-8192"), -ERANGE);
	assert_int_equal(cpus_parse(&set, "99999999999999999999"), -ERANGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_cover_every_time_once),
		cmocka_unit_test(percentiles_are_within_a_sixteenth),
		cmocka_unit_test(intervals_add_up_to_the_whole),
		cmocka_unit_test(trimming_keeps_totals_and_counts_what_it_folds),
		cmocka_unit_test(flights_of_one_work_keep_the_oldest),
		cmocka_unit_test(equal_works_are_one_pointer),
		cmocka_unit_test(a_task_may_be_named_other),
		cmocka_unit_test(cpu_lists_read_back),
		cmocka_unit_test(cpu_lists_as_people_type_them),
	};

	return cmocka_run_group_tests_name("model", tests, NULL, NULL);
}
