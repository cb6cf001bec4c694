// SPDX-License-Identifier: GPL-2.0
/* diff: compares two saved reports. */
#include <errno.h>
#include <string.h>

#include "cmd/cmd.h"
#include "diff/columns.h"
#include "diff/common.h"
#include "session/damage.h"
#include "session/feed.h"
#include "session/sink.h"
#include "util/base.h"

struct diff {
	const struct config *config;
	struct interval runs[NR_SIDES];
	struct scope scopes[NR_SIDES];
	struct damage damages[NR_SIDES];
	struct layout layout;
};

static int read_run(struct diff *diff, enum side side)
{
	struct config config = *diff->config;
	struct interval next = { 0 };
	struct feed *feed;
	int more;

	config.input = config.files[side];
	more = feed_open(&feed, &config);
	if (more)
		return more;
	while ((more = damage_read_until(feed, &next, &diff->damages[side])) > 0) {
		feed_sum(feed, &diff->runs[side], &next);
		interval_free(&next);
	}
	scope_copy(&diff->scopes[side], feed_scope(feed));
	feed_close(feed);
	return more;
}

static int choose_columns(struct diff *diff)
{
	const struct config *config = diff->config;
	struct layout_request request = {
		.every_column = config->format->flags & FORMAT_IS_DATA,
		.fields = &config->fields,
		.sort = &config->sort,
	};

	return diff_layout(&diff->layout, &request, &diff->scopes[BEFORE]);
}

static int write_comparison(const struct diff *diff, struct sink *sink)
{
	struct comparison comparison = { .files = diff->config->files };
	struct output output = sink_output(sink, diff->config, &diff->layout);

	for (enum side side = 0; side < NR_SIDES; side++)
		comparison_set(&comparison, side, &diff->runs[side], &diff->scopes[side]);
	comparison_match(&comparison, &diff->layout.order);
	diff->config->format->diff(&output, &comparison);
	comparison_free(&comparison);
	if (diff->damages[BEFORE].err || diff->damages[AFTER].err)
		return damage_commit_partial(sink);
	return sink_commit(sink);
}

int cmd_diff(const struct config *config)
{
	struct diff diff = { .config = config };
	struct sink sink = { 0 };
	int err;

	if (!strcmp(config->files[BEFORE], "-") && !strcmp(config->files[AFTER], "-"))
		return log_fail(-EINVAL, "only one of the two reports can be standard input");
	err = sink_open(&sink, config->output);
	for (enum side side = 0; side < NR_SIDES && !err; side++)
		err = read_run(&diff, side);
	if (!err)
		err = keep_common(diff.runs, diff.scopes, config->files) ?: choose_columns(&diff);
	if (!err)
		err = sink_begin(&sink, true) ?: write_comparison(&diff, &sink);
	for (enum side side = 0; side < NR_SIDES; side++) {
		err = damage_report(&diff.damages[side]) ?: err;
		interval_free(&diff.runs[side]);
		scope_free(&diff.scopes[side]);
	}
	sink_close(&sink);
	return err;
}
