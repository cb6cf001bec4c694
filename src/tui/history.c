// SPDX-License-Identifier: GPL-2.0
#include "tui/history.h"

#include <stdlib.h>

#include "util/base.h"
#include "view/filter.h"
#include "view/view.h"

/* Keys are hashed for every row of every interval, and uthash's own function is slow. */
#define HASH_FUNCTION(pointer, size, hash) ((hash) = row_hash((pointer)->work, (int)(pointer)->cpu))
#include <uthash.h>

/* A machine that forks without end must not make the history grow. */
#define MAX_PASSING 4096

struct key {
	const struct work *work;
	long cpu;
};

struct trail {
	struct key key;
	uint64_t active; /* a bit for each slot in which it did anything */
	UT_hash_handle hh;
	float shares[HISTORY_TICKS]; /* only those of active slots mean anything */
};

static unsigned int slot_of(long tick)
{
	return tick % HISTORY_TICKS;
}

static uint64_t slot_bit(long tick)
{
	return 1ULL << slot_of(tick);
}

static struct trail *find_trail(const struct history *history, const struct work *work, int cpu)
{
	struct key key = { work, cpu };
	struct trail *trail;

	HASH_FIND(hh, history->trails, &key, sizeof(key), trail);
	return trail;
}

static bool is_passing(const struct history *history, const struct work *work)
{
	return work->class == CLASS_SCHED || (history->by & BY_BLAME);
}

static struct trail *add_trail(struct history *history, const struct work *work, int cpu)
{
	bool passing = is_passing(history, work);
	struct trail *trail;

	if (passing && history->nr_passing >= MAX_PASSING)
		return NULL;
	history->nr_passing += passing;
	trail = xcalloc(1, sizeof(*trail));
	trail->key = (struct key){ work_hold(work), cpu };
	HASH_ADD(hh, history->trails, key, sizeof(trail->key), trail);
	return trail;
}

/* Empties some slots, and forgets the rows that have nothing left. */
static void clear_slots(struct history *history, uint64_t slots)
{
	struct trail *trail, *next;

	HASH_ITER(hh, history->trails, trail, next) {
		trail->active &= ~slots;
		if (trail->active)
			continue;
		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not follow uthash's list */
		HASH_DEL(history->trails, trail);
		history->nr_passing -= is_passing(history, trail->key.work);
		work_release(trail->key.work);
		free(trail);
	}
}

/* Rows come in much the same order each time, so the trail after the last is tried first. */
static struct trail *trail_of(struct history *history, const struct row *row,
			      const struct trail *last)
{
	const struct work *work = work_under(row->work, history->by);
	int cpu = history->by & BY_CPU ? row->cpu : ALL_CPUS;
	struct trail *trail = last ? last->hh.next : NULL;

	if (!trail || trail->key.work != work || trail->key.cpu != cpu)
		trail = find_trail(history, work, cpu) ?: add_trail(history, work, cpu);
	work_release(work);
	return trail;
}

void history_record(struct history *history, long tick, const struct interval *interval,
		    const struct scope *scope)
{
	struct scope by_name = { .classes = ALL_CLASSES, .names = scope->names };
	bool every_cpu = !cpus_count(&scope->cpus);
	float elapsed_ns = (float)MAX(interval->elapsed_ns, 1);
	unsigned int slot = slot_of(tick);
	struct trail *trail = NULL;

	clear_slots(history, slot_bit(tick));
	history->held[slot] = tick + 1;
	for_each_row(row, interval) {
		if (!(row->count || row->cpu_ns) || !(every_cpu || filter_cpu(scope, row->cpu)) ||
		    ((history->by & BY_SUMS) && !filter_work(&by_name, row->work)))
			continue;
		trail = trail_of(history, row, trail);
		if (!trail)
			continue;
		trail->shares[slot] = (float)row->cpu_ns / elapsed_ns +
				      (trail->active & slot_bit(tick) ? trail->shares[slot] : 0);
		trail->active |= slot_bit(tick);
	}
}

bool history_has(const struct history *history, long tick)
{
	return tick >= 0 && history->held[slot_of(tick)] == tick + 1;
}

void history_read(const struct history *history, const struct row *row, long tick, float *shares,
		  int count)
{
	const struct trail *trail = find_trail(history, row->work, row->cpu);

	for (int i = count - 1; i >= 0; i--, tick--) {
		if (!trail || !history_has(history, tick))
			shares[i] = -1;
		else
			shares[i] =
				trail->active & slot_bit(tick) ? trail->shares[slot_of(tick)] : 0;
	}
}

void history_visit_quiet(const struct history *history, long tick, int span,
			 void (*visit)(const struct work *work, int cpu, void *context),
			 void *context)
{
	uint64_t before = 0;

	if (!history_has(history, tick))
		return;
	for (long past = tick - span; past < tick; past++)
		before |= history_has(history, past) ? slot_bit(past) : 0;
	for (const struct trail *trail = history->trails; trail; trail = trail->hh.next)
		if ((trail->active & before) && !(trail->active & slot_bit(tick)))
			visit(trail->key.work, (int)trail->key.cpu, context);
}

void history_free(struct history *history)
{
	clear_slots(history, UINT64_MAX);
	*history = (struct history){ 0 };
}
