/* SPDX-License-Identifier: GPL-2.0 */
/* What every unit test needs: cmocka, seeded random numbers, and made-up intervals. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "model/interval.h"
#include "util/base.h"

#define TEST(name) static void name(UNUSED void **state)

#define TEST_CPUS 4

/* The same numbers on every run. */
static inline uint64_t random_below(uint64_t limit)
{
	static unsigned short seed[3] = { 1, 2, 3 };
	uint64_t high = nrand48(seed);

	return (high << 31 | nrand48(seed)) % limit;
}

/* From 100 ns to about a minute, as often small as large. */
static inline uint64_t random_ns(void)
{
	return 100 + random_below(1ULL << (4 + random_below(33)));
}

/* Checks text that the caller would have to free. */
#define assert_owned_text(text, expected)             \
	do {                                          \
		char *owned = (text);                 \
                                                      \
		assert_non_null(owned);               \
		assert_string_equal(owned, expected); \
		free(owned);                          \
	} while (0)

static inline void observe(struct figure *figure, uint64_t ns, int cpu)
{
	uint64_t one = 1;

	figure_add(figure, &(struct figure){ .count = 1,
					     .total_ns = ns,
					     .max = { .ns = ns, .start_ns = NS_PER_S, .cpu = cpu },
					     .histogram = { &one, bucket_of(ns), 1 } });
}

/* One second on a small machine, with a row for each CPU as the collector gives them. */
static inline struct interval empty_interval(unsigned int by)
{
	return (struct interval){
		.online.words = { (1 << TEST_CPUS) - 1 },
		.elapsed_ns = NS_PER_S,
		.scope = { .classes = ALL_CLASSES, .by = by | BY_CPU, .delay = true },
	};
}

static inline struct row *add_atom(struct interval *interval, const struct work *pattern, int cpu,
				   uint64_t ns)
{
	const struct work *work = work_intern(pattern);
	struct row *row = interval_row(interval, work, cpu);

	row->count++;
	row->cpu_ns += ns;
	observe(&row->run, ns, cpu);
	row_add_share(row, &(struct cpu_share){ cpu, 1, ns });
	work_release(work);
	return row;
}

/* Atoms of whole works and of parts, split by task. */
static inline void add_random_atoms(struct interval *interval, int count)
{
	static const struct work works[] = {
		{ CLASS_IRQ, "eth0", .number = 41 },
		{ CLASS_IRQ, "eth0", .number = 42 },
		{ CLASS_SOFTIRQ, "TIMER", .number = 1 },
		{ CLASS_SOFTIRQ, "NET_RX", .number = 3 },
		{ CLASS_WORKQUEUE, "flush", .queue = "events", .number = NO_NUMBER },
		{ CLASS_WORKQUEUE, "flush", "xfs", .queue = "log", .number = NO_NUMBER },
		{ CLASS_TIMER, "tick", .number = NO_NUMBER, .parent = { CLASS_SOFTIRQ, "TIMER" } },
		{ CLASS_NAPI, "eth0", .number = NO_NUMBER, .parent = { CLASS_SOFTIRQ, "NET_RX" } },
		{ CLASS_SCHED, "make", .number = 77 },
	};

	for (int i = 0; i < count; i++) {
		struct work work = works[random_below(ARRAY_SIZE(works))];
		int cpu = (int)random_below(TEST_CPUS);
		struct row *row;

		work.blame.task = (struct task){ (int)random_below(20), "task" };
		row = add_atom(interval, &work, cpu, random_ns());
		if (class_has(work.class, HAS_DELAY) && random_below(2))
			observe(&row->delay, random_ns(), cpu);
	}
}

/* Every row of an interval in one. Free it with row_free(). */
static inline struct row sum_of_rows(const struct interval *interval)
{
	struct row sum = { 0 };

	for_each_row(row, interval)
		row_add(&sum, row);
	return sum;
}

static inline void assert_same_figure(const struct figure *a, const struct figure *b)
{
	assert_int_equal(a->count, b->count);
	assert_int_equal(a->total_ns, b->total_ns);
	assert_int_equal(a->max.ns, b->max.ns);
	assert_int_equal(a->histogram.first, b->histogram.first);
	assert_int_equal(a->histogram.length, b->histogram.length);
	for (unsigned int i = 0; i < MIN(a->histogram.length, b->histogram.length); i++)
		assert_int_equal(a->histogram.counts[i], b->histogram.counts[i]);
}

static inline void assert_same_sums(const struct row *a, const struct row *b)
{
	assert_int_equal(a->count, b->count);
	assert_int_equal(a->cpu_ns, b->cpu_ns);
	assert_same_figure(&a->run, &b->run);
	assert_same_figure(&a->delay, &b->delay);
	assert_int_equal(a->nr_shares, b->nr_shares);
	for (size_t i = 0; i < MIN(a->nr_shares, b->nr_shares); i++) {
		assert_int_equal(a->shares[i].cpu, b->shares[i].cpu);
		assert_int_equal(a->shares[i].cpu_ns, b->shares[i].cpu_ns);
	}
}

static inline void assert_same_totals(const struct interval *a, const struct interval *b)
{
	struct row left = sum_of_rows(a), right = sum_of_rows(b);

	assert_same_sums(&left, &right);
	row_free(&left);
	row_free(&right);
}
