// SPDX-License-Identifier: GPL-2.0
#include "tui/replay.h"

#include <errno.h>
#include <stdlib.h>

#include "util/base.h"

struct replay {
	struct player player; /* first, so that a pointer to it is also one to this */
	off_t *offsets;	      /* of each interval so far, and the next; -1 in a pipe */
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

/* The file ends, or is damaged, at interval seq. The intervals before it can still be shown. */
static void end_at(struct replay *replay, long seq, int err)
{
	struct player *player = &replay->player;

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
	struct feed *feed = replay->player.feed;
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
	/* Key presses add up, except that a new one cancels a seek to the end. */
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

	if (moving ? !feed_ready(replay->player.feed) : seq < 0 || !can_go_back(replay))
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

static int replay_set_profiles(UNUSED struct player *player, bool on)
{
	return on ? log_fail(-ENOENT, "the file has no profiles; kworkbpf profile -j saves them")
		  : 0;
}

static void replay_close(struct player *player)
{
	struct replay *replay = (struct replay *)player;

	free(replay->offsets);
	player_free(player);
	free(replay);
}

struct player *replay_open(struct feed *feed)
{
	static const struct player_ops ops = {
		.advance = replay_advance,
		.trace_more = replay_trace_more,
		.set_profiles = replay_set_profiles,
		.seek = replay_seek,
		.catch_up = replay_catch_up,
		.close = replay_close,
	};
	struct replay *replay = xcalloc(1, sizeof(*replay));

	*APPEND(replay->offsets, replay->nr_offsets) = feed_tell(feed);
	player_init(&replay->player, &ops, feed);
	return &replay->player;
}
