// SPDX-License-Identifier: GPL-2.0
#include "tui/history.h"

#include <stdlib.h>

#include "util/base.h"
#include "view/filter.h"
#include "view/view.h"

/* Keys are hashed for every row of every interval, and uthash's own function is slow. */
#define HASH_FUNCTION(pointer, size, hash) ((hash) = row_hash((pointer)->work, (int)(pointer)->cpu))
#include <uthash.h>

/* Limits the series of tasks and splits, which would grow without end on a machine that forks. */
#define MAX_TRANSIENT 4096

struct key {
	const struct work *work;
	long cpu;
};

struct series {
	struct key key;
	uint64_t active; /* a bit for each slot in which it did anything */
	UT_hash_handle hh;
	float fractions[HISTORY_LENGTH]; /* only those of active slots mean anything */
};

static unsigned int slot_of(long seq)
{
	return seq % HISTORY_LENGTH;
}

static uint64_t slot_bit(long seq)
{
	return 1ULL << slot_of(seq);
}

static struct series *find_series(const struct history *history, const struct work *work, int cpu)
{
	struct key key = { work, cpu };
	struct series *series;

	HASH_FIND(hh, history->all_series, &key, sizeof(key), series);
	return series;
}

static bool is_transient(const struct history *history, const struct work *work)
{
	return class_has(work->class, IS_TASK) || (history->by & BY_BLAME);
}

static struct series *add_series(struct history *history, const struct work *work, int cpu)
{
	bool transient = is_transient(history, work);
	struct series *series;

	if (transient && history->nr_transient >= MAX_TRANSIENT)
		return NULL;
	history->nr_transient += transient;
	series = xcalloc(1, sizeof(*series));
	series->key = (struct key){ work_hold(work), cpu };
	HASH_ADD(hh, history->all_series, key, sizeof(series->key), series);
	return series;
}

/* Clears some slots, and frees each series that has no active slot left. */
static void clear_slots(struct history *history, uint64_t slots)
{
	struct series *series, *next;

	HASH_ITER(hh, history->all_series, series, next) {
		series->active &= ~slots;
		if (series->active)
			continue;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow uthash's list */
		HASH_DEL(history->all_series, series);
		history->nr_transient -= is_transient(history, series->key.work);
		work_release(series->key.work);
		free(series);
	}
}

/* Rows come in much the same order each time, so the series after the last is tried first. */
static struct series *series_of(struct history *history, const struct row *row,
				const struct series *last)
{
	const struct work *work = work_under(row->work, history->by);
	int cpu = history->by & BY_CPU ? row->cpu : ALL_CPUS;
	struct series *series = last ? last->hh.next : NULL;

	if (!series || series->key.work != work || series->key.cpu != cpu)
		series = find_series(history, work, cpu) ?: add_series(history, work, cpu);
	work_release(work);
	return series;
}

void history_record(struct history *history, long seq, const struct interval *interval,
		    const struct scope *scope)
{
	struct scope by_name = { .classes = ALL_CLASSES, .names = scope->names };
	bool every_cpu = !cpus_count(&scope->cpus);
	float elapsed_ns = (float)MAX(interval->elapsed_ns, 1);
	unsigned int slot = slot_of(seq);
	struct series *series = NULL;

	clear_slots(history, slot_bit(seq));
	history->held[slot] = seq + 1;
	for_each_row(row, interval) {
		if (!(row->count || row->cpu_ns) ||
		    !(every_cpu || scope_has_cpu(scope, row->cpu)) ||
		    ((history->by & BY_SUMS) && !filter_work(&by_name, row->work)))
			continue;
		series = series_of(history, row, series);
		if (!series)
			continue;
		series->fractions[slot] =
			(float)row->cpu_ns / elapsed_ns +
			(series->active & slot_bit(seq) ? series->fractions[slot] : 0);
		series->active |= slot_bit(seq);
	}
}

bool history_has(const struct history *history, long seq)
{
	return seq >= 0 && history->held[slot_of(seq)] == seq + 1;
}

void history_read(const struct history *history, const struct row *row, long seq, float *fractions,
		  int count)
{
	const struct series *series = find_series(history, row->work, row->cpu);

	for (int i = count - 1; i >= 0; i--, seq--) {
		if (!series || !history_has(history, seq))
			fractions[i] = -1;
		else
			fractions[i] = series->active & slot_bit(seq)
					       ? series->fractions[slot_of(seq)]
					       : 0;
	}
}

void history_visit_quiet(const struct history *history, long seq, int span,
			 void (*visit)(const struct work *work, int cpu, void *context),
			 void *context)
{
	uint64_t before = 0;

	if (!history_has(history, seq))
		return;
	for (long past = seq - span; past < seq; past++)
		before |= history_has(history, past) ? slot_bit(past) : 0;
	for (const struct series *series = history->all_series; series; series = series->hh.next)
		if ((series->active & before) && !(series->active & slot_bit(seq)))
			visit(series->key.work, (int)series->key.cpu, context);
}

void history_free(struct history *history)
{
	clear_slots(history, UINT64_MAX);
	*history = (struct history){ 0 };
}
