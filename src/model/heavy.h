/* SPDX-License-Identifier: GPL-2.0 */
/* Wherever room is short, a heavy row gets some at the expense of the least busy rows. */
#pragma once

#include "model/interval.h"

/* The CPU time of each class in an interval, that of parts included. */
struct class_times {
	uint64_t ns[NR_CLASSES];
};

static inline struct class_times class_times_of(const struct interval *interval)
{
	struct class_times times = { 0 };

	for_each_row(row, interval)
		times.ns[row->work->class] += row->cpu_ns;
	return times;
}

/* A row is heavy if it has 1 % of its class's time. So no class has over 100 of them. */
static inline bool row_is_heavy(const struct row *row, const struct class_times *times)
{
	return row->cpu_ns && row->cpu_ns >= (times->ns[row->work->class] + 99) / 100;
}
