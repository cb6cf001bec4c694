// SPDX-License-Identifier: GPL-2.0
/* The deck that plays a saved file. It keeps where each interval is, and reads it again at need. */
#include <errno.h>
#include <stdlib.h>

#include "cmd/top.h"
#include "util/base.h"

struct replay {
	struct player player;
	off_t *offsets; /* of the intervals seen so far, and of the next; negative in a pipe */
	size_t nr_offsets;
	long next;   /* the tick that the feed would give now */
	long target; /* the tick to be shown */
};

static long nr_seen(const struct replay *replay)
{
	return (long)replay->nr_offsets - 1;
}

static bool can_go_back(const struct replay *replay)
{
	return replay->offsets[0] >= 0;
}

/* What lies past a fault is out of reach, but all before it can still be looked at. */
static void end_at(struct replay *replay, long tick, int err)
{
	struct deck *deck = &replay->player.deck;

	deck->nr_ticks = tick;
	deck->error = err;
	deck->paused = true;
	replay->target = deck->tick;
	replay->next = -1;
	if (tick < nr_seen(replay)) {
		deck->error = err ?: log_fail(-EIO, "the file has changed since it was opened");
		replay->offsets[0] = -1;
		deck->nr_ticks = deck->tick + 1;
	}
}

static bool load(struct replay *replay, long tick, struct interval *interval)
{
	struct feed *feed = replay->player.run->feed;
	int result = tick == replay->next ? 0 : feed_seek(feed, replay->offsets[tick]);

	result = result ?: feed_read(feed, interval);
	if (result <= 0) {
		interval_free(interval);
		end_at(replay, tick, result);
		return false;
	}
	replay->next = tick + 1;
	if (tick == nr_seen(replay))
		*APPEND(replay->offsets, replay->nr_offsets) = feed_tell(feed);
	return true;
}

static void replay_step(struct deck *deck, long ticks)
{
	struct replay *replay = (struct replay *)deck;
	/* Quick steps add up, but any step calls off a search for the end. */
	long from = replay->target >= FAR ? deck->tick : replay->target;

	if (ticks < 0 && !can_go_back(replay)) {
		log_note("cannot go back in a pipe: save it to a file first");
		return;
	}
	replay->target = MAX(MAX(from, 0) + ticks, 0);
	if (deck->nr_ticks)
		replay->target = MIN(replay->target, deck->nr_ticks - 1);
}

static void replay_advance(struct deck *deck)
{
	struct replay *replay = (struct replay *)deck;

	if (deck->nr_ticks && deck->tick + 1 >= deck->nr_ticks)
		deck->paused = true;
	if ((!deck->paused || deck->tick < 0) && replay->target == deck->tick)
		replay->target++;
}

/* An earlier interval that the screen still lacks, for its sum or its sparklines; or -1. */
static long find_lacking(struct deck *deck)
{
	const struct history *history = deck_history(deck, deck->by);

	if (deck->wants_sum && deck->sum_tick < deck->tick)
		return deck->sum_tick + 1;
	for (long tick = deck->tick; tick >= 0 && tick > deck->tick - HISTORY_TICKS; tick--)
		if (!history_has(history, tick))
			return tick;
	return -1;
}

static bool replay_catch_up(struct deck *deck)
{
	struct replay *replay = (struct replay *)deck;
	bool moving = replay->target != deck->tick;
	long tick = moving ? MIN(replay->target, nr_seen(replay)) : find_lacking(deck);
	struct interval interval = { 0 };

	if (moving ? !feed_ready(replay->player.run->feed) : tick < 0 || !can_go_back(replay))
		return false;
	if (!load(replay, tick, &interval))
		return true;
	if (moving)
		deck_show(deck, &interval, tick);
	else
		deck_absorb(deck, &interval, tick);
	interval_free(&interval);
	return true;
}

static int replay_widen(UNUSED struct deck *deck, unsigned int classes, unsigned int splits)
{
	if (classes)
		return log_fail(-ENOENT, "the file was saved without %s",
				class_name(__builtin_ctz(classes)));
	return log_fail(-ENOENT, "the file was saved without --by %s",
			splits & BY_CPU ? "cpu" : "source,task");
}

static void replay_close(struct deck *deck)
{
	struct replay *replay = (struct replay *)deck;

	free(replay->offsets);
	deck_free(deck);
	free(replay);
}

struct deck *replay_open(struct run *run)
{
	static const struct deck_ops ops = {
		.advance = replay_advance,
		.widen = replay_widen,
		.step = replay_step,
		.catch_up = replay_catch_up,
		.sum = player_sum,
		.close = replay_close,
	};
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->player.run = run;
	*APPEND(replay->offsets, replay->nr_offsets) = feed_tell(run->feed);
	deck_init(&replay->player.deck, &ops, feed_scope(run->feed));
	return &replay->player.deck;
}
