// SPDX-License-Identifier: GPL-2.0
#include "tui/live.h"

#include <stdlib.h>

#include "util/base.h"
#include "view/filter.h"

struct live {
	struct player player; /* first, so that a pointer to it is also one to this */
	struct interval held; /* the sum over a pause, which is then shown as one long interval */
	bool holds;
};

static void live_advance(struct player *player)
{
	struct live *live = (struct live *)player;
	struct interval interval = { 0 };

	feed_read(player->feed, &interval);
	if (player->paused || live->holds) {
		feed_sum(player->feed, &live->held, &interval);
		interval_free(&interval);
		live->holds = player->paused;
		if (player->paused)
			return;
		interval = live->held;
		live->held = (struct interval){ 0 };
	}
	player_show(player, &interval, player->seq + 1);
}

/* Call when the feed has started a new tracer. */
static void start_over(struct player *player)
{
	struct live *live = (struct live *)player;

	/* Rates would be wrong in a sum that has some classes for only part of its time. */
	player->restarts_sum = true;
	interval_free(&live->held);
	live->holds = false;
	player->paused = false;
	player->due_ns = clock_ns(CLOCK_MONOTONIC) + MIN(FIRST_PERIOD_NS, player->period_ns);
}

static int live_trace_more(struct player *player, unsigned int classes, unsigned int splits)
{
	int err = feed_trace_more(player->feed, classes, splits);

	if (err)
		return err;
	player->classes |= classes | companion_classes(classes);
	player->splits |= splits;
	start_over(player);
	return 0;
}

static int live_set_profiles(struct player *player, bool on)
{
	int err = feed_set_profiles(player->feed, on);

	if (!err)
		start_over(player);
	return err;
}

static void live_close(struct player *player)
{
	struct live *live = (struct live *)player;

	interval_free(&live->held);
	player_free(player);
	free(live);
}

struct player *live_open(struct feed *feed)
{
	static const struct player_ops ops = {
		.advance = live_advance,
		.trace_more = live_trace_more,
		.set_profiles = live_set_profiles,
		.close = live_close,
	};
	struct live *live = xcalloc(1, sizeof(*live));

	player_init(&live->player, &ops, feed);
	live->player.splits |= BY_CPU;
	return &live->player;
}
