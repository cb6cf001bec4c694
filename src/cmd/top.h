/* SPDX-License-Identifier: GPL-2.0 */
/* The two decks that top can play. Each draws on the feed of a run that is open. */
#pragma once

#include "cmd/run.h"
#include "tui/deck.h"

/* What both begin with. */
struct player {
	struct deck deck; /* first, so that a deck is also its player */
	struct run *run;
};

struct deck *live_open(struct run *run);
struct deck *replay_open(struct run *run);

/* For their deck_ops. */
void player_sum(struct deck *deck, struct interval *sum, const struct interval *next);
