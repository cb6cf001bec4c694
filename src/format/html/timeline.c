// SPDX-License-Identifier: GPL-2.0
#include "format/html/timeline.h"

#include <math.h>

#include "format/html/markup.h"
#include "model/trim.h"
#include "util/base.h"
#include "view/describe.h"
#include "view/units.h"

#define NR_COLORS 8
/* How many works a period keeps while it is being filled, and once it is full. */
#define OPEN_PERIOD_ROWS 2048
#define FULL_PERIOD_ROWS 32

/* Sizes in the SVG's units. */
#define WIDTH 1120
#define LEFT 60.0
#define RIGHT 1104.0
#define LOAD_TOP 12.0
#define LOAD_BOTTOM 200.0
#define DELAY_TOP 244.0
#define DELAY_BOTTOM 316.0
#define MARK_HEIGHT 5.0
#define AXIS_HEIGHT 26

/* The delay's axis starts at 100 ns. */
#define BOTTOM_DECADE 2.0

static void note_delay(struct period *period, const struct work *work, uint64_t ns)
{
	if (ns <= period->delay_ns)
		return;
	work_hold(work);
	work_release(period->delayed);
	period->delayed = work;
	period->delay_ns = ns;
}

static void free_period(struct period *period)
{
	interval_free(&period->sums);
	work_release(period->delayed);
	*period = (struct period){ 0 };
}

static void join_periods(struct timeline *timeline)
{
	for (size_t i = 0; i < MAX_PERIODS; i += 2) {
		struct period joined = timeline->periods[i], *next = &timeline->periods[i + 1];

		joined.sums.elapsed_ns += next->sums.elapsed_ns;
		for_each_row(row, &next->sums)
			interval_row(&joined.sums, row->work, ALL_CPUS)->cpu_ns += row->cpu_ns;
		interval_trim(&joined.sums, FULL_PERIOD_ROWS, NULL, NULL);
		note_delay(&joined, next->delayed, next->delay_ns);
		free_period(next);
		timeline->periods[i] = (struct period){ 0 };
		timeline->periods[i / 2] = joined;
	}
	timeline->joins++;
}

void timeline_add(struct timeline *timeline, const struct view *view)
{
	const struct scope *scope = &view->interval.scope;
	struct period *period;
	bool full;

	if (timeline->nr_samples >> timeline->joins == MAX_PERIODS)
		join_periods(timeline);
	timeline->nr_periods = (timeline->nr_samples++ >> timeline->joins) + 1;
	full = timeline->nr_samples >> timeline->joins == timeline->nr_periods;
	period = &timeline->periods[timeline->nr_periods - 1];
	period->sums.elapsed_ns += view->interval.elapsed_ns;
	for_each_row(row, &view->interval) {
		const struct work *work = work_under(row->work, scope->by & BY_SUMS);

		if (html_is_charted(work, scope->classes))
			interval_row(&period->sums, work, ALL_CPUS)->cpu_ns += row->cpu_ns;
		if (row->delay.count)
			note_delay(period, work, row->delay.max.ns);
		work_release(work);
	}
	interval_trim(&period->sums, full ? FULL_PERIOD_ROWS : OPEN_PERIOD_ROWS, NULL, NULL);
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_periods; i++)
		free_period(&timeline->periods[i]);
}

struct chart {
	FILE *out;
	const struct row *colored[NR_COLORS];
	size_t nr_colored;
	uint64_t elapsed_ns;
	double top_percent;
	double top_decade; /* of the delay, in nanoseconds; 0 if there is none */
};

/* The first of 1, 2, 5, 10, 20 and so on that is not below the value. */
static double round_up(double value)
{
	double decade = pow(10, floor(log10(value)));

	if (value <= 2 * decade)
		return value <= decade ? decade : 2 * decade;
	return value <= 5 * decade ? 5 * decade : 10 * decade;
}

static double percent_of(const struct period *period, uint64_t ns)
{
	return 100.0 * (double)ns / (double)MAX(period->sums.elapsed_ns, 1);
}

static uint64_t total_ns(const struct period *period)
{
	uint64_t ns = 0;

	for_each_row(row, &period->sums)
		ns += row->cpu_ns;
	return ns;
}

static double x_of(const struct chart *chart, double ns)
{
	return LEFT + (RIGHT - LEFT) * ns / (double)MAX(chart->elapsed_ns, 1);
}

static double load_y(const struct chart *chart, double percent)
{
	return LOAD_BOTTOM - (LOAD_BOTTOM - LOAD_TOP) * fmin(percent / chart->top_percent, 1);
}

static double delay_y(const struct chart *chart, double decade)
{
	double share = (decade - BOTTOM_DECADE) / (chart->top_decade - BOTTOM_DECADE);

	return DELAY_BOTTOM - (DELAY_BOTTOM - DELAY_TOP) * fmin(fmax(share, 0.01), 1);
}

static void measure(struct chart *chart, const struct timeline *timeline, const struct view *whole)
{
	for (size_t i = 0; i < whole->nr_lines && chart->nr_colored < NR_COLORS; i++) {
		const struct line *line = &whole->lines[i];

		if (!line->nested && !work_is_overflow(line->row->work) &&
		    html_is_charted(line->row->work, whole->interval.scope.classes))
			chart->colored[chart->nr_colored++] = line->row;
	}
	for (size_t i = 0; i < timeline->nr_periods; i++) {
		const struct period *period = &timeline->periods[i];

		chart->elapsed_ns += period->sums.elapsed_ns;
		/* A run often ends in a very short period, whose rate is only noise. */
		if (!i || period->sums.elapsed_ns > period[-1].sums.elapsed_ns / 100)
			chart->top_percent =
				fmax(chart->top_percent, percent_of(period, total_ns(period)));
		if (period->delayed)
			chart->top_decade = fmax(fmax(chart->top_decade, BOTTOM_DECADE + 2),
						 ceil(log10((double)period->delay_ns)));
	}
}

static void draw_level(FILE *out, double y, const char *text)
{
	fprintf(out, "<path class=grid d='M%g %.1fH%g'/><text class=y x=%g y=%.1f>%s</text>\n",
		LEFT, y, RIGHT, LEFT - 8, y + 4, text);
}

static void draw_levels(struct chart *chart)
{
	double stride = round_up(fmax(chart->top_percent, 0.001) / 5);
	int nr_levels = MAX((int)ceil(chart->top_percent / stride), 1);
	int decades = (int)(chart->top_decade - BOTTOM_DECADE);
	char text[NUMBER_LEN];

	chart->top_percent = nr_levels * stride;
	for (int i = 0; i <= nr_levels; i++) {
		snprintf(text, sizeof(text), "%g %%", i * stride);
		draw_level(chart->out, load_y(chart, i * stride), text);
	}
	if (decades < 0)
		return;
	fprintf(chart->out, "<text x=%g y=%g>Worst delay</text>\n", LEFT, DELAY_TOP - 10);
	for (int i = decades; i >= 0; i -= 1 + decades / 4)
		draw_level(chart->out, delay_y(chart, BOTTOM_DECADE + i),
			   format_ns(text, (uint64_t)fmin(pow(10, BOTTOM_DECADE + i), 1e19)));
}

static void draw_times(const struct chart *chart, double y)
{
	static const struct {
		double ns;
		const char *name;
	} units[] = { { 1e6, "ms" }, { 1e9, "s" }, { 60e9, "min" }, { 3600e9, "h" } };
	double elapsed_ns = (double)MAX(chart->elapsed_ns, 1), stride;
	size_t unit = ARRAY_SIZE(units) - 1;

	while (unit && elapsed_ns < 3 * units[unit].ns)
		unit--;
	stride = round_up(elapsed_ns / units[unit].ns / 12);
	for (int i = 0; i * stride * units[unit].ns <= elapsed_ns; i++)
		fprintf(chart->out, "<text class=x x=%.1f y=%g>%g %s</text>\n",
			x_of(chart, i * stride * units[unit].ns), y, i * stride, units[unit].name);
}

struct bar {
	double x, width;
	double bottom;
	uint64_t start_ns;
};

/* Draws a piece on top of the bar, which says what it is when it is pointed at. */
static void draw_piece(FILE *out, struct bar *bar, double top, int color, const struct work *work,
		       const char *value)
{
	fprintf(out, "<rect class=c%d x=%.1f y=%.2f width=%.1f height=%.2f><title>", color, bar->x,
		top, bar->width, bar->bottom - top);
	if (work) {
		fprintf(out, "%s ", class_name(work->class));
		html_text_and_free(out, describe_work(work));
	} else {
		fputs("All other works", out);
	}
	fprintf(out, ": %s, at %s</title></rect>\n", value,
		format_ns(NUMBER_BUFFER, bar->start_ns));
	bar->bottom = top;
}

static void draw_load(const struct chart *chart, const struct period *period, struct bar bar)
{
	uint64_t all_ns = total_ns(period), below_ns = 0;
	char value[2 * NUMBER_LEN];

	for (size_t i = 0; i <= chart->nr_colored; i++) {
		const struct work *work = i < chart->nr_colored ? chart->colored[i]->work : NULL;
		const struct row *row = work ? interval_find(&period->sums, work, ALL_CPUS) : NULL;
		uint64_t ns = row ? row->cpu_ns : all_ns - below_ns;

		if (!ns || (work && !row))
			continue;
		below_ns += ns;
		snprintf(value, sizeof(value), "%s %%",
			 format_percent(NUMBER_BUFFER, percent_of(period, ns)));
		draw_piece(chart->out, &bar, load_y(chart, percent_of(period, below_ns)),
			   work ? (int)i : NR_COLORS, work, value);
	}
}

static void draw_delay(const struct chart *chart, const struct period *period, struct bar bar)
{
	double y = delay_y(chart, log10((double)period->delay_ns));
	size_t color = 0;

	while (color < chart->nr_colored && chart->colored[color]->work != period->delayed)
		color++;
	bar.bottom = y + MARK_HEIGHT / 2;
	draw_piece(chart->out, &bar, y - MARK_HEIGHT / 2,
		   color < chart->nr_colored ? (int)color : NR_COLORS, period->delayed,
		   format_ns(NUMBER_BUFFER, period->delay_ns));
}

static void draw_legend(const struct chart *chart)
{
	fputs("<ul class=legend>", chart->out);
	for (size_t i = 0; i < chart->nr_colored; i++) {
		fprintf(chart->out, "<li><i class=c%zu></i>", i);
		html_row_name(chart->out, chart->colored[i], 0);
	}
	fprintf(chart->out, "<li><i class=c%d></i>all others</ul>\n", NR_COLORS);
}

void timeline_draw(FILE *out, const struct timeline *timeline, const struct view *whole)
{
	struct chart chart = { .out = out };
	struct bar bar = { .bottom = LOAD_BOTTOM };
	double bottom;

	measure(&chart, timeline, whole);
	bottom = chart.top_decade > 0 ? DELAY_BOTTOM : LOAD_BOTTOM;
	fprintf(out,
		"<section id=timeline><h2>Timeline</h2><p>CPU time, in percent of one CPU.%s</p>\n"
		"<div class=scroll><svg viewBox='0 0 %d %g' role=img aria-label=Timeline>\n",
		timeline->nr_periods > 1 ? "" : " There is one step: save with -I to get more.",
		WIDTH, bottom + AXIS_HEIGHT);
	draw_levels(&chart);
	draw_times(&chart, bottom + AXIS_HEIGHT - 6);
	for (size_t i = 0; i < timeline->nr_periods; i++) {
		const struct period *period = &timeline->periods[i];
		double width = x_of(&chart, (double)period->sums.elapsed_ns) - LEFT;

		bar.x = x_of(&chart, (double)bar.start_ns);
		bar.width = width - fmin(width / 8, 2);
		draw_load(&chart, period, bar);
		if (period->delayed)
			draw_delay(&chart, period, bar);
		bar.start_ns += period->sums.elapsed_ns;
	}
	fputs("</svg></div>\n", out);
	draw_legend(&chart);
	fputs("</section>\n", out);
}
