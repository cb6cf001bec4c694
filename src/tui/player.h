/* SPDX-License-Identifier: GPL-2.0 */
/* A player plays intervals for the screen, from the kernel or a file, and keeps their recent past.
 */
#pragma once

#include "tui/history.h"

/* Further than any file or list is long. */
#define FAR (1 << 30)

/* The first interval is short, so that figures appear at once. */
#define FIRST_PERIOD_NS (100 * NS_PER_MS)

/* Rows are whole, or split by CPU, or by blame, or by both. */
#define NR_GROUPINGS 4

struct player;

/* Only a replay has step() and catch_up(). Each reports its own failure. */
struct player_ops {
	/* The period is up. */
	void (*advance)(struct player *player);
	/* Adds to the classes and splits that it has. */
	int (*trace_more)(struct player *player, unsigned int classes, unsigned int splits);
	/* Sets out for the interval that is this many away, which catch_up() then reaches. */
	void (*seek)(struct player *player, long count);
	/* Does a little of what is left to do, and tells whether there was anything. */
	bool (*catch_up)(struct player *player);
	/* interval_add() and interval_trim(). */
	void (*sum)(struct player *player, struct interval *sum, const struct interval *next);
	void (*close)(struct player *player);
};

struct player {
	const struct player_ops *ops;
	struct scope scope;   /* as the user asked */
	unsigned int classes; /* that its intervals have */
	unsigned int splits;  /* the same, as BY_* */

	struct interval latest;
	long seq;	   /* of the latest: they count from 0, and it is -1 before the first */
	long nr_intervals; /* of a file whose end has been seen */
	struct interval sum;
	long sum_seq;	   /* the last that is in the sum */
	bool restarts_sum; /* with the next interval */

	uint64_t period_ns;
	uint64_t due_ns; /* CLOCK_MONOTONIC */
	int error;	 /* to exit with, once the user has seen what there is */
	bool paused;
	bool changed; /* it has changed since the screen last looked */

	/* What the screen is showing, so that nothing else need be kept up to date. */
	bool wants_sum;
	unsigned int by;

	struct history histories[NR_GROUPINGS];
};

void player_init(struct player *player, const struct player_ops *ops, const struct scope *scope);

bool player_is_replay(const struct player *player);

/* Moves *interval in as the latest, and adds it to the sum if it is the next for that. */
void player_show(struct player *player, struct interval *interval, long seq);

/* Takes what is still lacking from an interval that is not the latest. */
void player_record(struct player *player, const struct interval *interval, long seq);

/* The past of rows under these BY_* keys. */
struct history *player_history(struct player *player, unsigned int by);

void player_free(struct player *player);
