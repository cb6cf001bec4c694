// SPDX-License-Identifier: GPL-2.0
/* Records random intervals in a random order, and checks the history against a plain table. */
#include "tui/history.h"

#include "unit.h"

#define NR_WORKS 6
#define NR_CPUS 3
#define NR_TICKS 300
#define NR_ROUNDS 3000
#define SPAN 10
#define ELAPSED_NS 1024 /* so that shares are exact as floats */

static const struct work *works[NR_WORKS];
static unsigned int times_ns[NR_TICKS][NR_WORKS][NR_CPUS];
static long held[HISTORY_TICKS];

static unsigned int total_ns(long tick, int work)
{
	unsigned int sum = 0;

	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		sum += times_ns[tick][work][cpu];
	return sum;
}

static bool is_held(long tick)
{
	return tick >= 0 && held[tick % HISTORY_TICKS] == tick + 1;
}

static void record(struct history *history, long tick)
{
	static const struct scope unfiltered;
	struct interval interval = { .elapsed_ns = ELAPSED_NS };

	for (int work = 0; work < NR_WORKS; work++)
		for (int cpu = 0; cpu < NR_CPUS; cpu++)
			interval_row(&interval, works[work], cpu)->cpu_ns =
				times_ns[tick][work][cpu];
	history_record(history, tick, &interval, &unfiltered);
	held[tick % HISTORY_TICKS] = tick + 1;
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
	float shares[HISTORY_TICKS];
	bool was_active = false;

	history_read(history, &row, now, shares, HISTORY_TICKS);
	for (int age = 0; age < HISTORY_TICKS; age++) {
		float share = shares[HISTORY_TICKS - 1 - age];
		unsigned int ns = is_held(now - age) ? total_ns(now - age, work) : 0;

		assert_true(ns ? share * ELAPSED_NS == (float)ns : share <= 0);
		was_active |= ns && age && age <= SPAN;
	}
	assert_true(quiet == (was_active && !total_ns(now, work)));
}

TEST(history_agrees_with_a_plain_table)
{
	struct history history = { 0 };
	long tick = 0;

	for (int work = 0; work < NR_WORKS; work++) {
		works[work] = work_intern(&(struct work){ .name = "handler", .number = work });
		for (int i = 0; i < NR_TICKS * NR_CPUS; i++)
			if (!random_below(1 << (2 * work)))
				times_ns[i / NR_CPUS][work][i % NR_CPUS] = random_below(300);
	}
	for (int round = 0; round < NR_ROUNDS; round++) {
		bool quiet[NR_WORKS] = { 0 };

		/* Mostly a step, as often as not forwards; now and then a jump. */
		tick += (long)(random_below(50) ? NR_TICKS - 1 + random_below(4)
						: random_below(NR_TICKS));
		tick %= NR_TICKS;
		record(&history, tick);
		history_visit_quiet(&history, tick, SPAN, note_quiet, quiet);
		for (int work = 0; work < NR_WORKS; work++)
			check_work(&history, tick, work, quiet[work]);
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
