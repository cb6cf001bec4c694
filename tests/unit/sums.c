// SPDX-License-Identifier: GPL-2.0
/* Reading a kernel row by differences, with a stand-in for the CPU that writes it. */
#include <pthread.h>

#include "collect/sums.h"
#include "unit.h"

#define RACING_ATOMS 200000

struct writer {
	struct sums sums;
	struct figure run; /* what it wrote */
	struct figure delay;
	bool done;
};

static uint64_t cpu_ns;

static void write_time(struct tally *tally, __u32 *buckets, struct figure *truth, uint64_t ns)
{
	if (ns > LOAD(tally->max_ns))
		STORE(tally->max_ns, ns);
	STORE(tally->total_ns, tally->total_ns + ns);
	STORE(buckets[bucket_of(ns)], buckets[bucket_of(ns)] + 1);
	observe(truth, ns, 0);
}

static void write_atom(struct writer *writer)
{
	struct sums *sums = &writer->sums;

	STORE(sums->sequence, sums->sequence + 1);
	write_time(&sums->run, sums->run_buckets, &writer->run, random_ns());
	if (random_below(2)) {
		STORE(sums->delayed, sums->delayed + 1);
		write_time(&sums->delay, sums->delay_buckets, &writer->delay, random_ns());
	}
	STORE(sums->sequence, sums->sequence + 1);
}

static void assert_read_all(struct row *row, struct writer *writer)
{
	assert_int_equal(row->count, writer->run.count);
	assert_same_figure(&row->run, &writer->run);
	assert_same_figure(&row->delay, &writer->delay);
	figure_free(&writer->run);
	figure_free(&writer->delay);
	row_free(row);
}

TEST(each_reading_has_its_own_atoms_and_maxima)
{
	static struct writer writer;
	struct seen *seen = seen_new();

	for (int reading = 0; reading < 300; reading++) {
		struct row row = { 0 };

		for (uint64_t atoms = random_below(50); atoms; atoms--)
			write_atom(&writer);
		sums_read(&writer.sums, seen, NULL, &row, &cpu_ns);
		assert_read_all(&row, &writer);
	}
	free(seen);
}

TEST(a_bucket_may_wrap)
{
	static struct sums sums;
	struct seen *seen = seen_new();
	struct row row = { 0 };

	for (int reading = 0; reading < 3; reading++) {
		sums.sequence += 2 * 3000000000ULL;
		sums.run_buckets[bucket_of(1000)] += 3000000000U;
		sums.run.max_ns = 1000;
		sums_read(&sums, seen, NULL, &row, &cpu_ns);
	}
	assert_int_equal(row.count, 9000000000);
	assert_int_equal(row.run.histogram.counts[0], 9000000000);
	row_free(&row);
	free(seen);
}

TEST(a_maximum_waits_for_its_atom)
{
	static struct sums sums = { .sequence = 1, .run = { .total_ns = 5001, .max_ns = 5001 } };
	struct seen *seen = seen_new();
	struct row row = { 0 };

	assert_int_equal(sums_read(&sums, seen, NULL, &row, &cpu_ns), 0);
	sums.run_buckets[bucket_of(5001)]++;
	sums.sequence++;
	assert_int_equal(sums_read(&sums, seen, NULL, &row, &cpu_ns), 1);
	assert_int_equal(row.run.total_ns, 5001);
	assert_int_equal(row.run.max.ns, 5001);
	row_free(&row);
	free(seen);
}

static void *write_many(void *context)
{
	struct writer *writer = context;

	for (int i = 0; i < RACING_ATOMS; i++)
		write_atom(writer);
	STORE(writer->done, true);
	return NULL;
}

TEST(readings_that_race_with_the_writer_add_up)
{
	static struct writer writer;
	struct seen *seen = seen_new();
	struct row row = { 0 };
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, write_many, &writer), 0);
	while (!LOAD(writer.done))
		sums_read(&writer.sums, seen, NULL, &row, &cpu_ns);
	pthread_join(thread, NULL);
	write_atom(&writer);
	sums_read(&writer.sums, seen, NULL, &row, &cpu_ns);
	assert_read_all(&row, &writer);
	free(seen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_reading_has_its_own_atoms_and_maxima),
		cmocka_unit_test(a_bucket_may_wrap),
		cmocka_unit_test(a_maximum_waits_for_its_atom),
		cmocka_unit_test(readings_that_race_with_the_writer_add_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
