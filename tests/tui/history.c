// SPDX-License-Identifier: GPL-2.0
/* Records random intervals in a random order, and checks the history against a plain table. */
#include "tui/history.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/base.h"

#define NR_WORKS 6
#define NR_CPUS 3
#define NR_TICKS 300
#define NR_ROUNDS 3000
#define SPAN 10
#define ELAPSED_NS 1024 /* so that shares are exact as floats */

#define CHECK(condition) check(condition, #condition)

static const struct work *works[NR_WORKS];
static unsigned int times_ns[NR_TICKS][NR_WORKS][NR_CPUS];
static long held[HISTORY_TICKS];
static unsigned short seed[3] = { 4, 5, 6 };
static int nr_failures;

static void check(bool holds, const char *condition)
{
	if (!holds && !nr_failures++)
		printf("not so: %s\n", condition);
}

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
	static const struct cpu_set every_cpu;
	struct interval interval = { .elapsed_ns = ELAPSED_NS };

	for (int work = 0; work < NR_WORKS; work++)
		for (int cpu = 0; cpu < NR_CPUS; cpu++)
			interval_row(&interval, works[work], cpu)->cpu_ns =
				times_ns[tick][work][cpu];
	history_record(history, tick, &interval, &every_cpu);
	held[tick % HISTORY_TICKS] = tick + 1;
	interval_free(&interval);
}

static void note_quiet(const struct work *work, int cpu, void *quiet)
{
	CHECK(cpu == ALL_CPUS);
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

		CHECK(ns ? share * ELAPSED_NS == (float)ns : share <= 0);
		was_active |= ns && age && age <= SPAN;
	}
	CHECK(quiet == (was_active && !total_ns(now, work)));
}

int main(void)
{
	struct history history = { 0 };
	long tick = 0;

	for (int work = 0; work < NR_WORKS; work++) {
		works[work] = work_intern(&(struct work){ .name = "handler", .number = work });
		for (int i = 0; i < NR_TICKS * NR_CPUS; i++)
			if (nrand48(seed) % (1 << (2 * work)) == 0)
				times_ns[i / NR_CPUS][work][i % NR_CPUS] = nrand48(seed) % 300;
	}
	for (int round = 0; round < NR_ROUNDS; round++) {
		bool quiet[NR_WORKS] = { 0 };

		tick = (nrand48(seed) % 50 ? tick + NR_TICKS + nrand48(seed) % 4 - 1
					   : nrand48(seed)) %
		       NR_TICKS;
		record(&history, tick);
		history_visit_quiet(&history, tick, SPAN, note_quiet, quiet);
		for (int work = 0; work < NR_WORKS; work++)
			check_work(&history, tick, work, quiet[work]);
	}
	history_free(&history);
	return nr_failures > 0;
}
