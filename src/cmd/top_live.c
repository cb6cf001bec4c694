// SPDX-License-Identifier: GPL-2.0
/* The deck that plays the running kernel. */
#include <stdlib.h>

#include "cmd/top.h"
#include "util/base.h"
#include "view/filter.h"

struct live {
	struct player player;
	/* The feed's own, and a spare for the next feed. Both borrow the user's lists. */
	struct config configs[2];
	int current;
	struct interval held; /* what happens during a pause, which ends as one long interval */
};

static void live_advance(struct deck *deck)
{
	struct live *live = (struct live *)deck;
	struct interval interval = { 0 };

	feed_read(live->player.run->feed, &interval);
	if (deck->paused || live->held.scope.classes) {
		player_sum(deck, &live->held, &interval);
		interval_free(&interval);
		if (deck->paused)
			return;
		interval = live->held;
		live->held = (struct interval){ 0 };
	}
	deck_show(deck, &interval, deck->tick + 1);
}

/* Hooks are chosen at load time, so this starts a second tracer, and keeps it if that works. */
static int live_widen(struct deck *deck, unsigned int classes, unsigned int splits)
{
	struct live *live = (struct live *)deck;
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
	feed_close(live->player.run->feed);
	live->player.run->feed = feed;
	live->current = !live->current;
	/* Rates would be wrong in a sum that has some classes for only part of its time. */
	deck->restarts_sum = true;
	interval_free(&live->held);
	deck->classes |= classes | companions;
	deck->splits |= splits;
	deck->paused = false;
	deck->due_ns = clock_ns(CLOCK_MONOTONIC) + MIN(FIRST_PERIOD_NS, deck->period_ns);
	return 0;
}

static void live_close(struct deck *deck)
{
	struct live *live = (struct live *)deck;

	interval_free(&live->held);
	deck_free(deck);
	free(live);
}

struct deck *live_open(struct run *run)
{
	static const struct deck_ops ops = {
		.advance = live_advance,
		.widen = live_widen,
		.sum = player_sum,
		.close = live_close,
	};
	struct live *live = xcalloc(1, sizeof(*live));

	live->player.run = run;
	live->configs[0] = *run->config;
	deck_init(&live->player.deck, &ops, feed_scope(run->feed));
	live->player.deck.splits |= BY_CPU;
	return &live->player.deck;
}
