// SPDX-License-Identifier: GPL-2.0
/* diff: compares two saved reports. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "diff/common.h"
#include "diff/write.h"
#include "output/sink.h"
#include "session/damage.h"
#include "session/feed.h"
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

/* A total says more about the length of a run than about the kernel, so its rate stands in. */
static void add_as_rates(struct texts *names, const struct texts *typed)
{
	static const char *const rates[][2] = { { "count", "rate" },
						{ "cpu", "percent" },
						{ "run.total", "percent" } };

	for (size_t i = 0; i < typed->count; i++) {
		int signs = (int)strspn(typed->items[i], "+-");
		const char *name = typed->items[i] + signs;
		struct column column = { .name = "" };
		char *text;

		column_find(&column, name, NULL, false);
		for (size_t k = 0; k < ARRAY_SIZE(rates); k++)
			name = strcmp(column.name, rates[k][0]) ? name : rates[k][1];
		text = xasprintf("%.*s%s", signs, typed->items[i], name);
		texts_add(names, text);
		free(text);
	}
}

/* A narrow table drops the highest rank first. No maximum is here: it grows with a run. */
static const struct {
	const char *name;
	unsigned int rank;
	bool data_only;
} defaults[] = {
	{ "class", 2, false },	      { "name", 0, false },    { "queue", 0, true },
	{ "parent", 0, true },	      { "cpus", 0, false },    { "task", 0, false },
	{ "cgroup", 0, false },	      { "source", 0, false },  { "source-cgroup", 0, false },
	{ "source-stack", 0, false }, { "percent", 0, false }, { "rate", 1, false },
	{ "run.avg", 7, false },      { "run.p99", 0, true },  { "delay.avg", 0, true },
	{ "delay.p99", 8, false },
};

static void add_defaults(struct texts *fields, const struct scope *scope, enum format format)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		struct column column;

		column_find(&column, defaults[i].name, NULL, false);
		if (column_available(&column, scope) &&
		    (format != FORMAT_TABLE || !defaults[i].data_only) &&
		    ((scope->by & BY_CPU) || strcmp(column.name, "cpus") != 0))
			texts_add(fields, column.name);
	}
}

static int check_order(struct layout *layout)
{
	for (size_t i = 0; i < layout->order.nr_keys; i++) {
		const struct column *column = &layout->order.keys[i].column;
		int at = layout_index(layout, column->name);

		if (column->unit == UNIT_TEXT)
			return log_fail(-EINVAL,
					"diff sorts by the size of a change, and '%s' has none",
					column->name);
		if (at >= 0)
			layout->ranks[at] = 0;
	}
	return 0;
}

static int choose_columns(struct diff *diff)
{
	const struct config *config = diff->config;
	bool amends = !config->fields.count || strchr("+-", config->fields.items[0][0]);
	struct texts fields = { 0 }, sort = { 0 };
	struct layout_request request = { .fields = &fields, .sort = &sort };
	int err;

	add_as_rates(&sort, &config->sort);
	if (amends)
		add_defaults(&fields, &diff->scopes[BEFORE], config->format);
	for (size_t i = 0; amends && i < sort.count; i++)
		texts_add(&fields, sort.items[i] + strspn(sort.items[i], "+-"));
	add_as_rates(&fields, &config->fields);
	texts_add(&sort, "percent");
	err = layout_init(&diff->layout, &request, &diff->scopes[BEFORE]);
	for (size_t i = 0; amends && i < ARRAY_SIZE(defaults); i++) {
		int at = layout_index(&diff->layout, defaults[i].name);

		if (at >= 0)
			diff->layout.ranks[at] = defaults[i].rank;
	}
	texts_free(&fields);
	texts_free(&sort);
	return err ?: check_order(&diff->layout);
}

static int write_comparison(const struct diff *diff, struct sink *sink)
{
	static void (*const writers[])(const struct output *, const struct comparison *) = {
		[FORMAT_TABLE] = diff_write_table,
		[FORMAT_JSON] = diff_write_json,
		[FORMAT_CSV] = diff_write_csv,
	};
	struct comparison comparison = { .files = diff->config->files };
	struct output output = output_to(sink, diff->config, &diff->layout);

	for (enum side side = 0; side < NR_SIDES; side++)
		comparison_set(&comparison, side, &diff->runs[side], &diff->scopes[side]);
	comparison_match(&comparison, &diff->layout.order);
	writers[diff->config->format](&output, &comparison);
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
