/* SPDX-License-Identifier: GPL-2.0 */
/* A feed supplies intervals: live from the kernel, or with -i from a saved file. */
#pragma once

#include <sys/types.h>

#include "cli/config.h"
#include "model/interval.h"
#include "util/base.h"

/* Read the kernel at least this often, so that it can reuse the rows of tasks that have exited. */
#define READ_PERIOD_NS NS_PER_S

struct feed;

/*
 * All of these report their own failure. feed_open() reads a file's first interval and checks the
 * options against it, but does not touch the kernel: so check all else, then call feed_start().
 * To read another file, as diff does, pass a copy of the config with its own input. The config
 * must outlive the feed.
 */
int feed_open(struct feed **feed, const struct config *config);
void feed_close(struct feed *feed); /* NULL is allowed */

/*
 * Optional, before feed_start(). The first passes each slow atom of a live feed to a callback. The
 * second makes a file end early, once fd is readable.
 */
void feed_want_atoms(struct feed *feed, void (*on_atom)(const struct atom *, void *),
		     void *context);
void feed_stop_on(struct feed *feed, int fd);

/* Starts tracing, unless it is a file. Follow it with privilege_drop(). */
int feed_start(struct feed *feed);

/*
 * Adds classes and BY_* splits to what a live feed traces. Hooks are chosen when the programs are
 * loaded, so this starts a new collector. If that fails, the old one goes on.
 */
int feed_trace_more(struct feed *feed, unsigned int classes, unsigned int splits);

/* The same, to start or stop gathering profiles. */
int feed_set_profiles(struct feed *feed, bool on);

/* For view_build() and layout_init(): the options, and what a file was saved with. */
const struct scope *feed_scope(const struct feed *feed);

/* Call feed_service() whenever this is readable. It is -1 for a file, which poll() ignores. */
int feed_fd(const struct feed *feed);
void feed_service(struct feed *feed);

/*
 * Fills the empty *interval and returns 1. A live interval covers the time since the last call, so
 * the caller decides its length. A file returns its next interval, or 0 at its end.
 */
int feed_read(struct feed *feed, struct interval *interval);

/* False if feed_read() would wait for a pipe's writer to begin the next interval. */
bool feed_ready(const struct feed *feed);

/* For a file: the offset of the next interval, or -1 in a pipe; and a seek to such an offset. */
off_t feed_tell(const struct feed *feed);
int feed_seek(struct feed *feed, off_t offset);

/* Adds next to sum, and trims sum to this feed's limit on rows. */
void feed_sum(const struct feed *feed, struct interval *sum, const struct interval *next);
