// SPDX-License-Identifier: GPL-2.0
#include "cmd/feed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cmd/replay.h"
#include "collect/collector.h"
#include "output/saved.h"
#include "util/base.h"

/* A saved file does not say what room its kernel had, so sums of one get more than the default. */
#define SAVED_ROWS 20000

struct feed {
	struct scope scope;
	size_t max_rows;
	struct collect_config collect;
	struct collector *collector;
	struct saved *saved;
	struct interval first; /* of a file: read early for its scope, and not yet given out */
	off_t first_offset;
};

static bool holds_first(const struct feed *feed)
{
	return feed->first.scope.classes;
}

static int open_file(struct feed *feed, const struct config *config)
{
	int err = saved_open(&feed->saved, config->input);

	if (err)
		return err;
	feed->first_offset = saved_tell(feed->saved);
	feed->max_rows = SAVED_ROWS;
	err = saved_read(feed->saved, &feed->first);
	return err < 0 ? err : replay_scope(&feed->scope, config, &feed->first);
}

static int open_kernel(struct feed *feed, const struct config *config)
{
	int nr_cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
	int stray = cpus_next(&config->scope.cpus, nr_cpus);

	if (stray >= 0)
		return log_fail(-EINVAL, "there is no CPU %d; this machine's last is %d", stray,
				nr_cpus - 1);
	scope_copy(&feed->scope, &config->scope);
	feed->collect = (struct collect_config){
		.scope = &config->scope,
		.optional_classes = config->optional_classes,
		.max_rows = config->max_rows,
		.slower = config->slower,
		.atom_stacks = config->stacks,
	};
	return 0;
}

int feed_open(struct feed **feed, const struct config *config)
{
	int err;

	*feed = xcalloc(1, sizeof(**feed));
	err = config->input ? open_file(*feed, config) : open_kernel(*feed, config);
	if (err) {
		feed_close(*feed);
		*feed = NULL;
	}
	return err;
}

void feed_close(struct feed *feed)
{
	if (!feed)
		return;
	if (feed->collector)
		collector_close(feed->collector);
	saved_close(feed->saved);
	interval_free(&feed->first);
	scope_free(&feed->scope);
	free(feed);
}

void feed_want_atoms(struct feed *feed, void (*on_atom)(const struct atom *, void *), void *context)
{
	feed->collect.on_atom = on_atom;
	feed->collect.context = context;
}

void feed_stop_on(struct feed *feed, int fd)
{
	if (feed->saved)
		saved_stop_on(feed->saved, fd);
}

int feed_start(struct feed *feed)
{
	struct collector *collector;
	int err;

	if (feed->saved)
		return 0;
	err = collector_open(&collector, &feed->collect);
	if (err)
		return err;
	feed->collector = collector;
	feed->max_rows = collector_max_rows(collector);
	return 0;
}

const struct scope *feed_scope(const struct feed *feed)
{
	return &feed->scope;
}

int feed_fd(const struct feed *feed)
{
	return feed->collector ? collector_fd(feed->collector) : -1;
}

void feed_service(struct feed *feed)
{
	if (feed->collector)
		collector_service(feed->collector);
}

int feed_read(struct feed *feed, struct interval *interval)
{
	int more = 1;

	if (feed->collector) {
		collector_read(feed->collector, interval);
	} else if (holds_first(feed)) {
		*interval = feed->first;
		feed->first = (struct interval){ 0 };
	} else {
		more = saved_read(feed->saved, interval);
	}
	feed->max_rows = MAX(feed->max_rows, interval->nr_rows);
	return more;
}

bool feed_ready(const struct feed *feed)
{
	return !feed->saved || holds_first(feed) || saved_ready(feed->saved);
}

off_t feed_tell(const struct feed *feed)
{
	return holds_first(feed) ? feed->first_offset : saved_tell(feed->saved);
}

int feed_seek(struct feed *feed, off_t offset)
{
	interval_free(&feed->first);
	return saved_seek(feed->saved, offset);
}

void feed_sum(const struct feed *feed, struct interval *sum, const struct interval *next)
{
	interval_add(sum, next);
	interval_trim(sum, feed->max_rows);
}
