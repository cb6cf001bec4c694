// SPDX-License-Identifier: GPL-2.0
/* report and latency: sums what the feed gives, and hands each report to a format. */
#include <errno.h>

#include "cmd/cmd.h"
#include "condition/fail_if.h"
#include "condition/when.h"
#include "format/output.h"
#include "session/damage.h"
#include "session/session.h"
#include "util/base.h"
#include "view/limit.h"

/* A format with a timeline gets about this many samples, if the length of the run is known. */
#define TIMELINE_SAMPLES 100
#define MIN_SAMPLE_NS (100 * NS_PER_MS)

/* A terminal's table leaves this many lines for the text around it, unless it would get tiny. */
#define LINES_AROUND_TABLE 9
#define MIN_TABLE_LINES 12

struct report {
	const struct config *config;
	const struct format *format;
	struct session session;
	struct layout layout;
	struct output output;
	struct fail_if *fail_if;
	struct when when;
	struct damage damage;
	struct interval current; /* since the last report */
	struct interval total;	 /* since the start, under FORMAT_ONCE */
	bool has_current;	 /* something has been read since the last report */
	bool committed;		 /* the file of -o is already this run's */
	bool has_total;
	uint64_t nr_intervals;
	uint64_t due_ns; /* the end of this interval of -I, from the start of the run */
};

static void build_view(const struct report *report, struct view *view,
		       const struct interval *interval)
{
	view_build(view, interval, feed_scope(report->session.feed), &report->layout.order);
}

/* Without --top, only a table on a terminal is cut short. */
static void limit_view(const struct report *report, struct limited_view *limited,
		       const struct view *view)
{
	const struct config *config = report->config;
	int height = report->session.sink.height;

	if (!config->top && height && (config->format->flags & FORMAT_FITS_SCREEN) &&
	    config->subcommand != CMD_PROFILE)
		view_limit_lines(limited, view, MAX(height - LINES_AROUND_TABLE, MIN_TABLE_LINES));
	else
		view_limit(limited, view, config->top ?: SIZE_MAX,
			   !(config->format->flags & FORMAT_IS_FOR_PEOPLE));
}

static int write_view(struct report *report, const struct view *view)
{
	struct sink *sink = &report->session.sink;
	bool replaces = report->format->flags & FORMAT_REPLACES;
	int err = sink_begin(sink, replaces);
	struct limited_view limited;

	if (err)
		return err;
	report->output.file = sink->file;
	limit_view(report, &limited, view);
	report->format->report(&report->output, &limited.view);
	limited_view_free(&limited);
	report->output.nr_reports++;
	/* A saved file may yet turn out to be damaged, and then the old output must survive. */
	if (report->config->input && (!replaces || report->damage.err))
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

static int write_interval(struct report *report, const struct view *view)
{
	const struct format *format = report->format;

	if (format->sample && report->config->interval_ns)
		format->sample(&report->output, view);
	if (!(format->flags & FORMAT_ONCE))
		return write_view(report, view);
	feed_sum(report->session.feed, &report->total, &report->current);
	report->has_total = true;
	return 0;
}

static int end_interval(struct report *report)
{
	struct view view;
	int err = 0;

	build_view(report, &view, &report->current);
	if (when_holds(&report->when, &view))
		err = write_interval(report, &view);
	if (!err || err == -EPIPE)
		fail_if_test(report->fail_if, &view);
	view_free(&view);
	interval_free(&report->current);
	report->has_current = false;
	report->nr_intervals++;
	return err;
}

/* Adds the feed's next interval to the current one. Returns as feed_read() does. */
static int read_next(struct report *report, uint64_t *elapsed_ns)
{
	struct interval next = { 0 };
	int more = report->config->input
			   ? damage_read_until(report->session.feed, &next, &report->damage)
			   : feed_read(report->session.feed, &next);

	if (more <= 0)
		return more;
	if (report->format->sample && !report->config->interval_ns) {
		struct view view;

		build_view(report, &view, &next);
		report->format->sample(&report->output, &view);
		view_free(&view);
	}
	*elapsed_ns = next.elapsed_ns;
	if (report->has_current) {
		feed_sum(report->session.feed, &report->current, &next);
		interval_free(&next);
	} else {
		report->current = next;
		report->has_current = true;
	}
	return 1;
}

/* Intervals end at multiples of -I, so that they do not drift. Any that were missed are skipped. */
static int end_due_interval(struct report *report, uint64_t passed_ns)
{
	uint64_t interval_ns = report->config->interval_ns;

	report->due_ns = (MAX(passed_ns, report->due_ns) / interval_ns + 1) * interval_ns;
	return end_interval(report);
}

static bool has_enough(const struct report *report)
{
	return report->config->count && report->nr_intervals >= report->config->count;
}

static int read_kernel(struct report *report)
{
	const struct config *config = report->config;
	uint64_t start_ns = report->session.start_ns, period_ns = READ_PERIOD_NS, passed_ns = 0,
		 elapsed_ns;
	int err = 0;

	if (report->format->sample && !config->interval_ns)
		period_ns = MIN(READ_PERIOD_NS,
				MAX(MIN_SAMPLE_NS, config->duration_ns / TIMELINE_SAMPLES));
	while (!err && !has_enough(report)) {
		uint64_t next_ns = MIN((passed_ns / period_ns + 1) * period_ns, report->due_ns);
		enum session_event event = session_wait(&report->session, start_ns + next_ns);

		if (event == SESSION_WOKEN)
			continue;
		passed_ns = clock_ns(CLOCK_MONOTONIC) - start_ns;
		read_next(report, &elapsed_ns);
		if (event == SESSION_OVER)
			break;
		if (passed_ns >= report->due_ns)
			err = end_due_interval(report, passed_ns);
	}
	return err;
}

/* Saved intervals cannot be divided, so -I and -d end with the one whose end is nearest. */
static int read_file(struct report *report)
{
	const struct config *config = report->config;
	uint64_t passed_ns = 0, elapsed_ns = 0;
	int err = 0;

	while (!err && !has_enough(report)) {
		int more = read_next(report, &elapsed_ns);

		if (more <= 0)
			return more;
		passed_ns += elapsed_ns;
		if (config->interval_ns && passed_ns + elapsed_ns / 2 >= report->due_ns)
			err = end_due_interval(report, passed_ns);
		if (config->duration_ns && passed_ns + elapsed_ns / 2 >= config->duration_ns)
			break;
	}
	return err;
}

static int make_reports(struct report *report)
{
	const struct format *format = report->format;
	int err;

	report->output = sink_output(&report->session.sink, report->config, &report->layout);
	report->due_ns = report->config->interval_ns ?: UINT64_MAX;
	if (format->begin)
		format->begin(&report->output);
	err = report->config->input ? read_file(report) : read_kernel(report);
	if (!err && report->has_current)
		err = end_interval(report);
	if (!err && (format->flags & FORMAT_ONCE) && (report->has_total || !report->when.count))
		err = write_total(report);
	if (format->end)
		format->end(&report->output);
	when_note_unmatched(&report->when);
	/* If --when let nothing through, the file of -o must not keep an earlier run. */
	err = err ?: sink_begin(&report->session.sink, false);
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
	struct report report = { .config = config, .format = config->format };
	struct layout_request request = {
		.style = config->subcommand == CMD_LATENCY ? STYLE_LATENCY : STYLE_REPORT,
		.every_column = config->format->flags & FORMAT_IS_DATA,
		.fields = &config->fields,
		.sort = &config->sort,
	};
	int result = session_open(&report.session, config);

	if (!result) {
		const struct scope *scope = feed_scope(report.session.feed);

		result = layout_init(&report.layout, &request, scope);
		result = result ?: fail_if_open(&report.fail_if, config, scope);
		result = result ?: when_open(&report.when, config, scope);
		result = result ?: session_start(&report.session);
		result = result ?: make_reports(&report);
	}
	fail_if_close(report.fail_if);
	when_close(&report.when);
	interval_free(&report.current);
	interval_free(&report.total);
	return session_close(&report.session, result);
}
