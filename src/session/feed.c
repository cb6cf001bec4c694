// SPDX-License-Identifier: GPL-2.0
#include "session/feed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/collector.h"
#include "format/json/saved.h"
#include "model/regroup.h"
#include "model/trim.h"
#include "session/saved_scope.h"
#include "util/base.h"
#include "view/filter.h"

/* A saved file does not record its --max-rows, so its sums may have more rows than the default. */
#define SAVED_ROWS 20000

/* A collector, with the configuration that must outlive it. */
struct tracing {
	struct scope scope;
	struct collect_config config;
	struct collector *collector;
};

struct feed {
	struct scope scope;
	size_t max_rows;
	struct collect_config collect; /* as the user asked */
	struct tracing *tracing;       /* NULL for a file, and before feed_start() */
	struct saved *saved;
	struct interval first; /* of a file: read early for its scope, and not yet given out */
	bool holds_first;
	off_t first_offset;
};

static int open_file(struct feed *feed, const struct config *config)
{
	int err = saved_open(&feed->saved, config->input);

	if (err)
		return err;
	feed->first_offset = saved_tell(feed->saved);
	feed->max_rows = SAVED_ROWS;
	err = saved_read(feed->saved, &feed->first);
	feed->holds_first = err > 0;
	return err < 0 ? err : saved_scope_narrow(&feed->scope, config, &feed->first);
}

static int open_kernel(struct feed *feed, const struct config *config)
{
	int nr_cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
	int stray = cpus_next(&config->scope.cpus, nr_cpus);

	if (stray >= 0)
		return log_fail(-EINVAL, "there is no CPU %d; this machine's last is %d", stray,
				nr_cpus - 1);
	scope_copy(&feed->scope, &config->scope);
	feed->max_rows = config->max_rows;
	feed->collect = (struct collect_config){
		.scope = &config->scope,
		.optional_classes = config->optional_classes,
		.max_rows = config->max_rows,
		.filter = filter_work,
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

static void stop_tracing(struct tracing *tracing)
{
	if (!tracing)
		return;
	if (tracing->collector)
		collector_close(tracing->collector);
	scope_free(&tracing->scope);
	free(tracing);
}

void feed_close(struct feed *feed)
{
	if (!feed)
		return;
	stop_tracing(feed->tracing);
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

static int trace_anew(struct feed *feed, unsigned int classes, unsigned int splits, bool profiles)
{
	struct tracing *tracing = xcalloc(1, sizeof(*tracing));
	struct collect_config *config = &tracing->config;
	unsigned int companions = companion_classes(classes);
	struct collector *collector;
	int err;

	*config = feed->tracing ? feed->tracing->config : feed->collect;
	scope_copy(&tracing->scope, config->scope);
	tracing->scope.classes |= classes | companions;
	tracing->scope.by |= splits;
	tracing->scope.sampling.on = profiles;
	config->scope = &tracing->scope;
	config->optional_classes = (config->optional_classes | companions) & ~classes;
	err = collector_open(&collector, config);
	if (err) {
		stop_tracing(tracing);
		return err;
	}
	tracing->collector = collector;
	stop_tracing(feed->tracing);
	feed->tracing = tracing;
	feed->max_rows = collector_max_rows(collector);
	return 0;
}

int feed_trace_more(struct feed *feed, unsigned int classes, unsigned int splits)
{
	const struct scope *scope = feed->tracing ? &feed->tracing->scope : feed->collect.scope;

	return trace_anew(feed, classes, splits, scope->sampling.on);
}

int feed_set_profiles(struct feed *feed, bool on)
{
	return trace_anew(feed, 0, 0, on);
}

int feed_start(struct feed *feed)
{
	return feed->saved ? 0 : feed_trace_more(feed, 0, 0);
}

const struct scope *feed_scope(const struct feed *feed)
{
	return &feed->scope;
}

int feed_fd(const struct feed *feed)
{
	return feed->tracing ? collector_fd(feed->tracing->collector) : -1;
}

void feed_service(struct feed *feed)
{
	if (feed->tracing)
		collector_service(feed->tracing->collector);
}

int feed_read(struct feed *feed, struct interval *interval)
{
	int more = 1;

	if (feed->tracing) {
		collector_read(feed->tracing->collector, interval);
	} else if (feed->holds_first) {
		*interval = feed->first;
		feed->first = (struct interval){ 0 };
		feed->holds_first = false;
	} else {
		more = saved_read(feed->saved, interval);
	}
	if (more > 0)
		interval_regroup(interval, &feed->scope);
	feed->max_rows = MAX(feed->max_rows, interval->nr_rows);
	return more;
}

bool feed_ready(const struct feed *feed)
{
	return !feed->saved || feed->holds_first || saved_ready(feed->saved);
}

off_t feed_tell(const struct feed *feed)
{
	return feed->holds_first ? feed->first_offset : saved_tell(feed->saved);
}

int feed_seek(struct feed *feed, off_t offset)
{
	interval_free(&feed->first);
	feed->holds_first = false;
	return saved_seek(feed->saved, offset);
}

void feed_sum(const struct feed *feed, struct interval *sum, const struct interval *next)
{
	interval_add(sum, next);
	interval_trim(sum, feed->max_rows, &feed->scope, filter_work);
}
