// SPDX-License-Identifier: GPL-2.0
#include "tui/player.h"

#include "util/base.h"

/*
 * With up to this many rows, history is kept both by CPU and summed, so that the 'c' key shows it
 * at once.
 */
#define FEW_ROWS 1000

void player_init(struct player *player, const struct player_ops *ops, struct feed *feed)
{
	const struct scope *scope = feed_scope(feed);

	*player = (struct player){
		.ops = ops,
		.feed = feed,
		.classes = scope->classes,
		.splits = scope->by,
		.seq = -1,
		.sum_seq = -1,
	};
	scope_copy(&player->scope, scope);
}

bool player_is_replay(const struct player *player)
{
	return player->ops->seek;
}

struct history *player_history(struct player *player, unsigned int by)
{
	struct history *history = &player->histories[!!(by & BY_CPU) + 2 * !!(by & BY_BLAME)];

	if (history->by != by)
		history_free(history);
	history->by = by;
	return history;
}

static void record_history(struct player *player, const struct interval *interval, long seq,
			   unsigned int by)
{
	struct history *history = player_history(player, by);

	if (seq > player->seq - HISTORY_LENGTH && seq <= player->seq && !history_has(history, seq))
		history_record(history, seq, interval, &player->scope);
}

void player_record(struct player *player, const struct interval *interval, long seq)
{
	record_history(player, interval, seq, player->by);
	record_history(player, interval, seq, player->by & ~(BY_CPU | BY_BLAME));
	if (interval->nr_rows <= FEW_ROWS)
		record_history(player, interval, seq, player->by ^ BY_CPU);
	if (seq == player->sum_seq + 1 && seq <= player->seq) {
		feed_sum(player->feed, &player->sum, interval);
		player->sum_seq = seq;
	}
	player->changed = true;
}

void player_show(struct player *player, struct interval *interval, long seq)
{
	interval_free(&player->latest);
	player->latest = *interval;
	*interval = (struct interval){ 0 };
	player->seq = seq;
	player->classes = player->latest.scope.classes;
	player->splits = player->latest.scope.by;
	if (player->restarts_sum || seq < player->sum_seq) {
		interval_free(&player->sum);
		player->sum_seq = player->restarts_sum ? seq - 1 : -1;
		player->restarts_sum = false;
	}
	player_record(player, &player->latest, seq);
}

void player_free(struct player *player)
{
	interval_free(&player->latest);
	interval_free(&player->sum);
	scope_free(&player->scope);
	for (int i = 0; i < NR_GROUPINGS; i++)
		history_free(&player->histories[i]);
}
