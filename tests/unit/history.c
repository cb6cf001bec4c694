// SPDX-License-Identifier: GPL-2.0
/* Records random intervals in a random order, and checks the history against a plain table. */
#include "tui/history.h"

#include "unit.h"

#define NR_WORKS 6
#define NR_CPUS 3
#define NR_INTERVALS 300
#define NR_ROUNDS 3000
#define SPAN 10
#define ELAPSED_NS 1024 /* so that fractions are exact as floats */

static const struct work *works[NR_WORKS];
static unsigned int times_ns[NR_INTERVALS][NR_WORKS][NR_CPUS];
static long held[HISTORY_LENGTH];

static unsigned int total_ns(long seq, int work)
{
	unsigned int sum = 0;

	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		sum += times_ns[seq][work][cpu];
	return sum;
}

static bool is_held(long seq)
{
	return seq >= 0 && held[seq % HISTORY_LENGTH] == seq + 1;
}

static void record(struct history *history, long seq)
{
	static const struct scope unfiltered;
	struct interval interval = { .elapsed_ns = ELAPSED_NS };

	for (int work = 0; work < NR_WORKS; work++)
		for (int cpu = 0; cpu < NR_CPUS; cpu++)
			interval_row(&interval, works[work], cpu)->cpu_ns =
				times_ns[seq][work][cpu];
	history_record(history, seq, &interval, &unfiltered);
	held[seq % HISTORY_LENGTH] = seq + 1;
	interval_free(&interval);
}

static void note_quiet(const struct work *work, int cpu, void *quiet)
{
	assert_true(cpu == ALL_CPUS);
	((bool *)quiet)[work->number] = true;
}

static void check_work(const struct history *history, long now, int work, bool quiet)
{
	struct row row = { .work = works[work], .cpu = ALL_CPUS };
	float fractions[HISTORY_LENGTH];
	bool was_active = false;

	history_read(history, &row, now, fractions, HISTORY_LENGTH);
	for (int age = 0; age < HISTORY_LENGTH; age++) {
		float share = fractions[HISTORY_LENGTH - 1 - age];
		unsigned int ns = is_held(now - age) ? total_ns(now - age, work) : 0;

		assert_true(ns ? share * ELAPSED_NS == (float)ns : share <= 0);
		was_active |= ns && age && age <= SPAN;
	}
	assert_true(quiet == (was_active && !total_ns(now, work)));
}

TEST(history_agrees_with_a_plain_table)
{
	struct history history = { 0 };
	long seq = 0;

	for (int work = 0; work < NR_WORKS; work++) {
		works[work] = work_intern(&(struct work){ .name = "handler", .number = work });
		for (int i = 0; i < NR_INTERVALS * NR_CPUS; i++)
			if (!random_below(1 << (2 * work)))
				times_ns[i / NR_CPUS][work][i % NR_CPUS] = random_below(300);
	}
	for (int round = 0; round < NR_ROUNDS; round++) {
		bool quiet[NR_WORKS] = { 0 };

		/* Mostly a step, as often as not forwards; now and then a jump. */
		seq += (long)(random_below(50) ? NR_INTERVALS - 1 + random_below(4)
					       : random_below(NR_INTERVALS));
		seq %= NR_INTERVALS;
		record(&history, seq);
		history_visit_quiet(&history, seq, SPAN, note_quiet, quiet);
		for (int work = 0; work < NR_WORKS; work++)
			check_work(&history, seq, work, quiet[work]);
	}
	history_free(&history);
	for (int work = 0; work < NR_WORKS; work++)
		work_release(works[work]);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(history_agrees_with_a_plain_table) };

	return cmocka_run_group_tests_name("history", tests, NULL, NULL);
}
