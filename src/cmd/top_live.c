// SPDX-License-Identifier: GPL-2.0
/* The player that plays the running kernel. */
#include <stdlib.h>

#include "cmd/top.h"
#include "util/base.h"
#include "view/filter.h"

struct live {
	struct playing playing;
	/* The feed's own, and a spare for the next feed. Both borrow the user's lists. */
	struct config configs[2];
	int current;
	struct interval held; /* what happens during a pause, which ends as one long interval */
};

static void live_advance(struct player *player)
{
	struct live *live = (struct live *)player;
	struct interval interval = { 0 };

	feed_read(live->playing.run->feed, &interval);
	if (player->paused || live->held.scope.classes) {
		playing_sum(player, &live->held, &interval);
		interval_free(&interval);
		if (player->paused)
			return;
		interval = live->held;
		live->held = (struct interval){ 0 };
	}
	player_show(player, &interval, player->seq + 1);
}

/* Hooks are chosen at load time, so this starts a second tracer, and keeps it if that works. */
static int live_trace_more(struct player *player, unsigned int classes, unsigned int splits)
{
	struct live *live = (struct live *)player;
	struct config *config = &live->configs[!live->current];
	unsigned int companions = companion_classes(classes);
	struct feed *feed = NULL;
	int err;

	*config = live->configs[live->current];
	config->scope.classes |= classes | companions;
	config->optional_classes = (config->optional_classes | companions) & ~classes;
	config->scope.by |= splits;
	err = feed_open(&feed, config) ?: feed_start(feed);
	if (err) {
		feed_close(feed);
		return err;
	}
	feed_close(live->playing.run->feed);
	live->playing.run->feed = feed;
	live->current = !live->current;
	/* Rates would be wrong in a sum that has some classes for only part of its time. */
	player->restarts_sum = true;
	interval_free(&live->held);
	player->classes |= classes | companions;
	player->splits |= splits;
	player->paused = false;
	player->due_ns = clock_ns(CLOCK_MONOTONIC) + MIN(FIRST_PERIOD_NS, player->period_ns);
	return 0;
}

static void live_close(struct player *player)
{
	struct live *live = (struct live *)player;

	interval_free(&live->held);
	player_free(player);
	free(live);
}

struct player *live_open(struct run *run)
{
	static const struct player_ops ops = {
		.advance = live_advance,
		.trace_more = live_trace_more,
		.sum = playing_sum,
		.close = live_close,
	};
	struct live *live = xcalloc(1, sizeof(*live));

	live->playing.run = run;
	live->configs[0] = *run->config;
	player_init(&live->playing.player, &ops, feed_scope(run->feed));
	live->playing.player.splits |= BY_CPU;
	return &live->playing.player;
}
