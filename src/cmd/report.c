// SPDX-License-Identifier: GPL-2.0
/* report and latency: sums what the feed gives, and hands each report to a format. */
#include <errno.h>

#include "cmd/cmd.h"
#include "cmd/fail_if.h"
#include "output/output.h"
#include "session/damage.h"
#include "session/session.h"
#include "util/base.h"

/* A format with a timeline gets about this many steps, if the length of the run is known. */
#define TIMELINE_STEPS 100
#define MIN_STEP_NS (100 * NS_PER_MS)

static const struct output_format *const formats[NR_FORMATS] = {
	[FORMAT_TABLE] = &table_format, [FORMAT_JSON] = &json_format,
	[FORMAT_CSV] = &csv_format,	[FORMAT_PROMETHEUS] = &prometheus_format,
	[FORMAT_HTML] = &html_format,
};

struct report {
	const struct config *config;
	const struct output_format *format;
	struct session session;
	struct layout layout;
	struct output output;
	struct fail_if *fail_if;
	struct damage damage;
	struct interval current; /* since the last report */
	struct interval total;	 /* since the start, for a cumulative format */
	bool committed;		 /* the file of -o is already this run's */
	uint64_t nr_intervals;
	uint64_t due_ns; /* the end of this interval of -I, from the start of the run */
};

/* The view may borrow from the interval, so it is freed first. */
static void build_view(const struct report *report, struct view *view,
		       const struct interval *interval)
{
	view_gather(view, interval, feed_scope(report->session.feed));
	view_sort(view, &report->layout.order);
}

static int write_view(struct report *report, const struct view *view)
{
	struct sink *sink = &report->session.sink;
	int err = sink_begin(sink, report->format->replaces);

	if (err)
		return err;
	report->output.file = sink->file;
	report->format->report(&report->output, view);
	report->output.nr_reports++;
	/* A saved file may yet turn out to be damaged, and then the old output must survive. */
	if (report->config->input && (!report->format->replaces || report->damage.err))
		return sink_flush(sink);
	report->committed = true;
	return sink_commit(sink);
}

static int write_total(struct report *report)
{
	struct view view;
	int err;

	build_view(report, &view, &report->total);
	err = write_view(report, &view);
	view_free(&view);
	return err;
}

static int end_interval(struct report *report)
{
	const struct output_format *format = report->format;
	struct view view;
	int err = 0;

	build_view(report, &view, &report->current);
	if (format->sample && report->config->interval_ns)
		format->sample(&report->output, &view);
	if (format->cumulative)
		feed_sum(report->session.feed, &report->total, &report->current);
	if (!format->once)
		err = format->cumulative ? write_total(report) : write_view(report, &view);
	if (!err || err == -EPIPE)
		fail_if_test(report->fail_if, &view);
	view_free(&view);
	interval_free(&report->current);
	report->nr_intervals++;
	return err;
}

/* Adds the feed's next interval to the current one. Returns as feed_read() does. */
static int take_step(struct report *report, uint64_t *elapsed_ns)
{
	struct interval step = { 0 };
	int more = report->config->input
			   ? damage_read_until(report->session.feed, &step, &report->damage)
			   : feed_read(report->session.feed, &step);

	if (more <= 0)
		return more;
	if (report->format->sample && !report->config->interval_ns) {
		struct view view;

		build_view(report, &view, &step);
		report->format->sample(&report->output, &view);
		view_free(&view);
	}
	*elapsed_ns = step.elapsed_ns;
	if (report->current.scope.classes) {
		feed_sum(report->session.feed, &report->current, &step);
		interval_free(&step);
	} else {
		report->current = step;
	}
	return 1;
}

/* Intervals keep to a grid, so that they do not drift, and any that were missed are skipped. */
static int pass_due(struct report *report, uint64_t gone_ns)
{
	uint64_t interval_ns = report->config->interval_ns;

	report->due_ns = (MAX(gone_ns, report->due_ns) / interval_ns + 1) * interval_ns;
	return end_interval(report);
}

static bool has_enough(const struct report *report)
{
	return report->config->count && report->nr_intervals >= report->config->count;
}

static int read_kernel(struct report *report)
{
	const struct config *config = report->config;
	uint64_t start_ns = report->session.start_ns, step_ns = READ_PERIOD_NS, gone_ns = 0,
		 elapsed_ns;
	int err = 0;

	if (report->format->sample && !config->interval_ns)
		step_ns =
			MIN(READ_PERIOD_NS, MAX(MIN_STEP_NS, config->duration_ns / TIMELINE_STEPS));
	while (!err && !has_enough(report)) {
		uint64_t next_ns = MIN((gone_ns / step_ns + 1) * step_ns, report->due_ns);
		enum session_event event = session_wait(&report->session, start_ns + next_ns);

		if (event == SESSION_WOKEN)
			continue;
		gone_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
		take_step(report, &elapsed_ns);
		if (event == SESSION_OVER)
			break;
		if (gone_ns >= report->due_ns)
			err = pass_due(report, gone_ns);
	}
	return err;
}

/* Saved intervals cannot be divided, so -I and -d end with the one whose end is nearest. */
static int read_file(struct report *report)
{
	const struct config *config = report->config;
	uint64_t gone_ns = 0, elapsed_ns = 0;
	int err = 0;

	while (!err && !has_enough(report)) {
		int more = take_step(report, &elapsed_ns);

		if (more <= 0)
			return more;
		gone_ns += elapsed_ns;
		if (config->interval_ns && gone_ns + elapsed_ns / 2 >= report->due_ns)
			err = pass_due(report, gone_ns);
		if (config->duration_ns && gone_ns + elapsed_ns / 2 >= config->duration_ns)
			break;
	}
	return err;
}

static int make_reports(struct report *report)
{
	const struct output_format *format = report->format;
	int err;

	report->output = output_to(&report->session.sink, report->config, &report->layout);
	report->due_ns = report->config->interval_ns ?: UINT64_MAX;
	if (format->begin)
		format->begin(&report->output);
	err = report->config->input ? read_file(report) : read_kernel(report);
	if (!err && report->current.scope.classes)
		err = end_interval(report);
	if (!err && format->once)
		err = write_total(report);
	if (format->end)
		format->end(&report->output);
	if (!err)
		err = report->damage.err && !report->committed
			      ? damage_commit_partial(&report->session.sink)
			      : sink_commit(&report->session.sink);
	err = damage_report(&report->damage) ?: err;
	/* A reader that left early must not turn a condition that held into a success. */
	return err && err != -EPIPE ? err : fail_if_verdict(report->fail_if) ?: err;
}

int cmd_report(const struct config *config)
{
	struct report report = { .config = config, .format = formats[config->format] };
	struct layout_request request = {
		.style = config->subcommand == CMD_LATENCY ? STYLE_LATENCY : STYLE_REPORT,
		.every_column = config->format == FORMAT_CSV,
		.fields = &config->fields,
		.sort = &config->sort,
	};
	int result = session_open(&report.session, config);

	if (!result) {
		const struct scope *scope = feed_scope(report.session.feed);

		result = layout_init(&report.layout, &request, scope) ?:
			 fail_if_open(&report.fail_if, config, scope) ?:
			 session_start(&report.session) ?: make_reports(&report);
	}
	fail_if_close(report.fail_if);
	interval_free(&report.current);
	interval_free(&report.total);
	return session_close(&report.session, result);
}
