// SPDX-License-Identifier: GPL-2.0
/* --format html: one page that needs nothing else. */
#include <stdlib.h>

#include "format/html/findings.h"
#include "format/html/flames.h"
#include "format/html/heat_map.h"
#include "format/html/histograms.h"
#include "format/html/markup.h"
#include "format/html/table.h"
#include "format/html/timeline.h"
#include "format/output.h"
#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/kernel_counts.h"
#include "view/pauses.h"
#include "view/units.h"

EMBED(html_style, "src/format/html/page.css");
EMBED(html_script, "src/format/html/page.js");

/* The options that chose and shaped the rows, as they would be typed. */
static char *describe_scope(const struct scope *scope)
{
	const char *before = " --by ";
	char *text = NULL, *filters = describe_filters(scope);

	for_each_class(class, scope->classes)
		text_append(&text, "%s%s", text ? "," : "-k ", class_name(class));
	for_each_key(key, scope->by) {
		text_append(&text, "%s%s", before, key->name);
		before = ",";
	}
	text_append(&text, "%s", filters);
	if (scope->tasks)
		text_append(&text, " --tasks %s", task_unit_name(scope->tasks - TASKS_COMM));
	if (scope->cgroup_depth)
		text_append(&text, " --cgroup-depth %u", scope->cgroup_depth);
	if (!scope->delay)
		text_append(&text, " --no-delay");
	free(filters);
	return text;
}

static void write_head(FILE *out, const struct interval *interval)
{
	int nr_cpus = cpus_count(&interval->online);
	char date[NUMBER_LEN];

	format_date(date, interval->start_unix_ns);
	fputs("<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
	      "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
	      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
	      "<title>Kernel work on ",
	      out);
	html_text(out, interval->host);
	fprintf(out, ", %.10s</title>\n<style>\n%s</style>\n", date, html_style);
	fputs("<header><h1><span>Kernel work on</span> <bdi>", out);
	html_text(out, interval->host);
	fprintf(out, "</bdi></h1><p>%s from %.10s %.8s UTC &middot; %d CPU%s &middot; Linux ",
		format_ns(NUMBER_BUFFER, interval->elapsed_ns), date, date + sizeof("YYYY-MM-DD"),
		nr_cpus, nr_cpus == 1 ? "" : "s");
	html_text(out, interval->kernel);
	fputs(" &middot; <code>", out);
	html_text_and_free(out, describe_scope(&interval->scope));
	fputs("</code></p></header>\n", out);
}

static void write_share(FILE *out, const struct view *view, const char *title, uint64_t ns,
			const char *note)
{
	fprintf(out, "<div><dt>%s<dd>", title);
	html_text(out, format_percent(NUMBER_BUFFER, view_percent(view, ns)));
	fprintf(out, " %%<small>%s</small></div>\n", note);
}

static const struct flight *oldest_stuck(const struct interval *interval)
{
	for (size_t i = 0; i < interval->nr_flights; i++)
		if (flight_is_stuck(&interval->flights[i]))
			return &interval->flights[i];
	return NULL;
}

static void write_summary(FILE *out, const struct view *view)
{
	const struct flight *stuck = oldest_stuck(&view->interval);
	bool lost = !interval_is_complete(&view->interval);
	double steal = notable_steal_percent(&view->interval);
	char note[NUMBER_LEN];

	fputs("<dl id=summary>", out);
	if (!view->only_parts_or_tasks)
		write_share(out, view, "Kernel work", view->total.work_ns, "of one CPU");
	for_each_class(class, KERNEL_CLASSES)
		if (view->total.class_ns[class])
			write_share(out, view, class_name(class), view->total.class_ns[class],
				    format_ns(note, view->total.class_ns[class]));
	if (view->busiest_cpu != NO_CPU) {
		snprintf(note, sizeof(note), "of CPU %d", view->busiest_cpu);
		write_share(out, view, "Busiest CPU", view->loads[view->busiest_cpu].work_ns, note);
	}
	if (steal)
		fprintf(out,
			"<div><dt>Steal<dd class=bad>%s %%<small>of the CPUs' time</small></div>\n",
			format_percent(note, steal));
	if (stuck)
		fprintf(out,
			"<div><dt>Not finished<dd class=bad>%s"
			"<small><a href=#in-flight>stuck the longest</a></small></div>\n",
			format_ns(note, stuck->age_ns));
	fprintf(out, "<div><dt>Losses<dd class=%s>%s<small>%s</small></div></dl>\n",
		lost ? "bad" : "good", lost ? "Some" : "None",
		lost ? "<a href=#losses>what was lost</a>" : "everything was counted");
}

static void write_flights(FILE *out, const struct interval *interval)
{
	if (!interval->nr_flights)
		return;
	fputs("<section id=in-flight><h2>Not finished</h2><p>Work that was running or waiting at "
	      "the end, the oldest first.</p><ul>\n",
	      out);
	for (size_t i = 0; i < interval->nr_flights; i++) {
		const struct flight *flight = &interval->flights[i];

		fprintf(out, "<li><b%s>%s</b> ", flight_is_stuck(flight) ? " class=bad" : "",
			flight_state_name(flight->state));
		html_text_and_free(out, describe_flight(flight));
		if (flight->stack) {
			fputs("<small>", out);
			html_text_and_free(out, describe_stack(flight->stack));
			fputs("</small>", out);
		}
	}
	fputs("</ul></section>\n", out);
}

/* A section of one paragraph, unless the text is NULL. Frees the text. */
static void write_note(FILE *out, const char *id, const char *title, char *text)
{
	if (!text)
		return;
	fprintf(out, "<section id=%s><h2>%s</h2><p>", id, title);
	html_text_and_free(out, text);
	fputs("</p></section>\n", out);
}

static void report(struct output *output, const struct view *view)
{
	struct scope unsplit = view->interval.scope;
	FILE *out = output->file;
	struct view whole;

	unsplit.by &= BY_SUMS;
	unsplit.names.count = 0;
	view_build(&whole, &view->interval, &unsplit, NULL);
	write_head(out, &view->interval);
	html_findings(out, view, output->options.findings);
	write_summary(out, view);
	html_flames(output, view);
	timeline_draw(out, output->state, &whole);
	html_heat_map(out, &whole);
	html_table(out, view, output->layout);
	write_flights(out, &view->interval);
	write_note(out, "late-timer", "A late timer", describe_late_timer(&view->interval));
	write_note(out, "softnet", "Receiving packets", describe_softnet(&view->interval));
	write_note(out, "gpes", "ACPI events", describe_gpes(&view->interval));
	html_histograms(out, view);
	fputs("<section id=losses><h2>Losses</h2><p>", out);
	html_text_and_free(out, describe_losses(&view->interval));
	fprintf(out,
		"</p></section>\n<footer>kworkbpf %s</footer>\n<script>\n%s</script>\n</html>\n",
		VERSION, html_script);
	view_free(&whole);
}

static void begin(struct output *output)
{
	output->state = xcalloc(1, sizeof(struct timeline));
}

static void sample(struct output *output, const struct view *view)
{
	timeline_add(output->state, view);
}

static void end(struct output *output)
{
	timeline_free(output->state);
	free(output->state);
}

const struct format html_format = {
	.name = "html",
	.flags = FORMAT_HAS_COLUMNS | FORMAT_HAS_ORDER | FORMAT_ONCE | FORMAT_IS_FOR_PEOPLE |
		 FORMAT_HAS_FINDINGS,
	.begin = begin,
	.sample = sample,
	.report = report,
	.end = end,
};
