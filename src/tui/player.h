/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A player reads intervals from a feed, and holds what the screen shows: the latest interval, the
 * sum since the start, and each row's history. There are two kinds, in live.c and replay.c.
 */
#pragma once

#include "session/feed.h"
#include "tui/history.h"

/* A distance that reaches the end of any file or list. */
#define FAR (1 << 30)

/* The first interval is short, so that figures appear at once. */
#define FIRST_PERIOD_NS (100 * NS_PER_MS)

/* Rows are unsplit, split by CPU, split by the BY_BLAME keys, or split by both. */
#define NR_GROUPINGS 4

struct player;

/* Only a replay has seek() and catch_up(). Each reports its own failure. */
struct player_ops {
	/* Called when the next refresh is due. */
	void (*advance)(struct player *player);
	/*
	 * Starts to trace more classes and splits. A replay cannot, and says what the file lacks.
	 */
	int (*trace_more)(struct player *player, unsigned int classes, unsigned int splits);
	/* Starts or stops gathering profiles. A replay cannot do that either. */
	int (*set_profiles)(struct player *player, bool on);
	/* Chooses the interval that is this many away. catch_up() then reads it. */
	void (*seek)(struct player *player, long count);
	/*
	 * Reads one more interval that the screen needs. Returns false if there was none to read.
	 */
	bool (*catch_up)(struct player *player);
	void (*close)(struct player *player);
};

struct player {
	const struct player_ops *ops;
	struct feed *feed;
	struct scope scope;   /* as the user asked */
	unsigned int classes; /* that its intervals have */
	unsigned int splits;  /* the same, as BY_* */

	struct interval latest;
	long seq;	   /* the latest's sequence number, from 0; -1 before the first */
	long nr_intervals; /* of a file whose end has been seen */
	struct interval sum;
	long sum_seq;	   /* the last that is in the sum */
	bool restarts_sum; /* with the next interval */

	uint64_t period_ns;
	uint64_t due_ns; /* CLOCK_MONOTONIC */
	int error;	 /* the error to exit with when the user quits */
	bool paused;
	bool changed; /* since the view was last rebuilt */

	/* What the screen is showing, so that nothing else need be kept up to date. */
	bool wants_sum;
	unsigned int by;

	struct history histories[NR_GROUPINGS];
};

void player_init(struct player *player, const struct player_ops *ops, struct feed *feed);

bool player_is_replay(const struct player *player);

/* Moves *interval in as the latest, and adds it to the sum if it is the next for that. */
void player_show(struct player *player, struct interval *interval, long seq);

/* Adds an interval to the history and to the sum, where they lack it. */
void player_record(struct player *player, const struct interval *interval, long seq);

/* The history of rows that are split by these BY_* keys. */
struct history *player_history(struct player *player, unsigned int by);

void player_free(struct player *player);
