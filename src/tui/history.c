// SPDX-License-Identifier: GPL-2.0
#include "tui/history.h"

#include <stdlib.h>

#include "util/base.h"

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
	UT_hash_handle hh;
	uint64_t active; /* a bit for each slot in which it did anything */
	bool passing;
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

static struct trail *add_trail(struct history *history, const struct work *work, int cpu)
{
	bool passing = work->class == CLASS_SCHED || (history->by & BY_BLAME);
	struct trail *trail;

	if (passing && history->nr_passing >= MAX_PASSING)
		return NULL;
	history->nr_passing += passing;
	trail = xcalloc(1, sizeof(*trail));
	trail->key = (struct key){ work_hold(work), cpu };
	trail->passing = passing;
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
		history->nr_passing -= trail->passing;
		work_release(trail->key.work);
		free(trail);
	}
}

static void record_row(struct history *history, long tick, const struct row *row, float share)
{
	const struct work *work = work_under(row->work, history->by);
	int cpu = history->by & BY_CPU ? row->cpu : ALL_CPUS;
	struct trail *trail = find_trail(history, work, cpu) ?: add_trail(history, work, cpu);

	work_release(work);
	if (!trail)
		return;
	if (trail->active & slot_bit(tick))
		share += trail->shares[slot_of(tick)];
	trail->shares[slot_of(tick)] = share;
	trail->active |= slot_bit(tick);
}

void history_record(struct history *history, long tick, const struct interval *interval,
		    const struct cpu_set *cpus)
{
	bool all_cpus = cpus_next(cpus, 0) < 0;
	float elapsed_ns = (float)MAX(interval->elapsed_ns, 1);

	clear_slots(history, slot_bit(tick));
	history->held[slot_of(tick)] = tick + 1;
	for_each_row(row, interval)
		if ((row->count || row->cpu_ns) && (all_cpus || cpus_has(cpus, row->cpu)))
			record_row(history, tick, row, (float)row->cpu_ns / elapsed_ns);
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
