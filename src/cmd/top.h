/* SPDX-License-Identifier: GPL-2.0 */
/* The two players that top can play. Each draws on the feed of a run that is open. */
#pragma once

#include "cmd/run.h"
#include "tui/player.h"

/* What both begin with. */
struct playing {
	struct player player; /* first, so that a player is also its playing */
	struct run *run;
};

struct player *live_open(struct run *run);
struct player *replay_open(struct run *run);

/* For their player_ops. */
void playing_sum(struct player *player, struct interval *sum, const struct interval *next);
