/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a saved file as far as it is whole, and reports its damage afterwards. */
#pragma once

#include "session/feed.h"
#include "session/sink.h"

/* A fault part of the way through a file. It is held back until all before it is reported. */
struct damage {
	int err; /* 0 if there is none */
	char *message;
};

/*
 * As feed_read(), but damage counts as the end of the file. A file that mixes runs is still an
 * error, because no part of it is the answer.
 */
int damage_read_until(struct feed *feed, struct interval *interval, struct damage *damage);

/* Reports the damage, if any, and gives its error. */
int damage_report(struct damage *damage);

/* sink_commit() for the output of a damaged file, which does not replace a file that exists. */
int damage_commit_partial(struct sink *sink);
