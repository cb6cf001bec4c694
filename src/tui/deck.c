// SPDX-License-Identifier: GPL-2.0
#include "tui/deck.h"

#include "util/base.h"

/* Up to this many rows, the past is kept for every grouping, so that it is there when asked for. */
#define FEW_ROWS 1000

void deck_init(struct deck *deck, const struct deck_ops *ops, const struct scope *scope)
{
	*deck = (struct deck){
		.ops = ops,
		.classes = scope->classes,
		.splits = scope->by,
		.tick = -1,
		.sum_tick = -1,
	};
	scope_copy(&deck->scope, scope);
}

bool deck_is_replay(const struct deck *deck)
{
	return deck->ops->step;
}

struct history *deck_history(struct deck *deck, unsigned int by)
{
	struct history *history = &deck->histories[!!(by & BY_CPU) + 2 * !!(by & BY_BLAME)];

	if (history->by != by)
		history_free(history);
	history->by = by;
	return history;
}

static void record(struct deck *deck, const struct interval *interval, long tick, unsigned int by)
{
	struct history *history = deck_history(deck, by);

	if (tick > deck->tick - HISTORY_TICKS && tick <= deck->tick && !history_has(history, tick))
		history_record(history, tick, interval, &deck->scope);
}

void deck_absorb(struct deck *deck, const struct interval *interval, long tick)
{
	record(deck, interval, tick, deck->by);
	record(deck, interval, tick, deck->by & ~(BY_CPU | BY_BLAME));
	if (interval->nr_rows <= FEW_ROWS)
		record(deck, interval, tick, deck->by ^ BY_CPU);
	if (tick == deck->sum_tick + 1 && tick <= deck->tick) {
		deck->ops->sum(deck, &deck->sum, interval);
		deck->sum_tick = tick;
	}
	deck->stale = true;
}

void deck_show(struct deck *deck, struct interval *interval, long tick)
{
	interval_free(&deck->latest);
	deck->latest = *interval;
	*interval = (struct interval){ 0 };
	deck->tick = tick;
	deck->classes = deck->latest.scope.classes;
	deck->splits = deck->latest.scope.by;
	if (deck->restarts_sum || tick < deck->sum_tick) {
		interval_free(&deck->sum);
		deck->sum_tick = deck->restarts_sum ? tick - 1 : -1;
		deck->restarts_sum = false;
	}
	deck_absorb(deck, &deck->latest, tick);
}

void deck_free(struct deck *deck)
{
	interval_free(&deck->latest);
	interval_free(&deck->sum);
	scope_free(&deck->scope);
	for (int i = 0; i < NR_GROUPINGS; i++)
		history_free(&deck->histories[i]);
}
