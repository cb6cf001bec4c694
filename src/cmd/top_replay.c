// SPDX-License-Identifier: GPL-2.0
/* The player that plays a saved file. It keeps where each interval is, and reads it again at need.
 */
#include <errno.h>
#include <stdlib.h>

#include "cmd/top.h"
#include "util/base.h"

struct replay {
	struct playing playing;
	off_t *offsets; /* of the intervals seen so far, and of the next; negative in a pipe */
	size_t nr_offsets;
	long next;   /* the seq that the feed would give now */
	long target; /* the seq to be shown */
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
static void end_at(struct replay *replay, long seq, int err)
{
	struct player *player = &replay->playing.player;

	player->nr_intervals = seq;
	player->error = err;
	player->paused = true;
	replay->target = player->seq;
	replay->next = -1;
	if (seq < nr_seen(replay)) {
		player->error = err ?: log_fail(-EIO, "the file has changed since it was opened");
		replay->offsets[0] = -1;
		player->nr_intervals = player->seq + 1;
	}
}

static bool load(struct replay *replay, long seq, struct interval *interval)
{
	struct feed *feed = replay->playing.run->feed;
	int result = seq == replay->next ? 0 : feed_seek(feed, replay->offsets[seq]);

	result = result ?: feed_read(feed, interval);
	if (result <= 0) {
		interval_free(interval);
		end_at(replay, seq, result);
		return false;
	}
	replay->next = seq + 1;
	if (seq == nr_seen(replay))
		*APPEND(replay->offsets, replay->nr_offsets) = feed_tell(feed);
	return true;
}

static void replay_seek(struct player *player, long count)
{
	struct replay *replay = (struct replay *)player;
	/* Quick steps add up, but any step calls off a search for the end. */
	long from = replay->target >= FAR ? player->seq : replay->target;

	if (count < 0 && !can_go_back(replay)) {
		log_note("cannot go back in a pipe: save it to a file first");
		return;
	}
	replay->target = MAX(MAX(from, 0) + count, 0);
	if (player->nr_intervals)
		replay->target = MIN(replay->target, player->nr_intervals - 1);
}

static void replay_advance(struct player *player)
{
	struct replay *replay = (struct replay *)player;

	if (player->nr_intervals && player->seq + 1 >= player->nr_intervals)
		player->paused = true;
	if ((!player->paused || player->seq < 0) && replay->target == player->seq)
		replay->target++;
}

/* An earlier interval that the screen still lacks, for its sum or its sparklines; or -1. */
static long find_missing(struct player *player)
{
	const struct history *history = player_history(player, player->by);

	if (player->wants_sum && player->sum_seq < player->seq)
		return player->sum_seq + 1;
	for (long seq = player->seq; seq >= 0 && seq > player->seq - HISTORY_LENGTH; seq--)
		if (!history_has(history, seq))
			return seq;
	return -1;
}

static bool replay_catch_up(struct player *player)
{
	struct replay *replay = (struct replay *)player;
	bool moving = replay->target != player->seq;
	long seq = moving ? MIN(replay->target, nr_seen(replay)) : find_missing(player);
	struct interval interval = { 0 };

	if (moving ? !feed_ready(replay->playing.run->feed) : seq < 0 || !can_go_back(replay))
		return false;
	if (!load(replay, seq, &interval))
		return true;
	if (moving)
		player_show(player, &interval, seq);
	else
		player_record(player, &interval, seq);
	interval_free(&interval);
	return true;
}

static int replay_trace_more(UNUSED struct player *player, unsigned int classes,
			     unsigned int splits)
{
	if (classes)
		return log_fail(-ENOENT, "the file was saved without %s",
				class_name(__builtin_ctz(classes)));
	return log_fail(-ENOENT, "the file was saved without --by %s",
			splits & BY_CPU ? "cpu" : "source,task");
}

static void replay_close(struct player *player)
{
	struct replay *replay = (struct replay *)player;

	free(replay->offsets);
	player_free(player);
	free(replay);
}

struct player *replay_open(struct run *run)
{
	static const struct player_ops ops = {
		.advance = replay_advance,
		.trace_more = replay_trace_more,
		.seek = replay_seek,
		.catch_up = replay_catch_up,
		.sum = playing_sum,
		.close = replay_close,
	};
	struct replay *replay = xcalloc(1, sizeof(*replay));

	replay->playing.run = run;
	*APPEND(replay->offsets, replay->nr_offsets) = feed_tell(run->feed);
	player_init(&replay->playing.player, &ops, feed_scope(run->feed));
	return &replay->playing.player;
}
