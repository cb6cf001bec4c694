/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands share in reading a saved report: its options, and its damage. */
#pragma once

#include "cli/config.h"
#include "cmd/feed.h"
#include "model/interval.h"
#include "output/sink.h"

/*
 * Fills the scope with what was saved, narrowed by the options. One that the file cannot answer is
 * wrong usage, and is reported.
 */
int replay_scope(struct scope *scope, const struct config *config, const struct interval *saved);

/* A fault part of the way through a file. It is held back until all before it is reported. */
struct damage {
	int err; /* 0 if there is none */
	char *message;
};

/*
 * As feed_read(), but damage counts as the end of the file. A file that mixes runs is still an
 * error, because no part of it is the answer.
 */
int replay_read(struct feed *feed, struct interval *interval, struct damage *damage);

/* Reports the damage, if any, and gives its error. */
int replay_tell_damage(struct damage *damage);

/* sink_commit() for the output of a damaged file, which does not replace a file that exists. */
int replay_commit_partial(struct sink *sink);
