// SPDX-License-Identifier: GPL-2.0
#include "format/html/histograms.h"

#include <inttypes.h>
#include <math.h>

#include "format/html/markup.h"
#include "util/base.h"
#include "view/units.h"

#define NR_BARS (HIST_BUCKETS / HIST_STEPS + 1)
#define ROWS_SHOWN 9
#define MAX_ROWS_DRAWN 300

/* Sizes in the SVG's units. Bars use whole numbers, which are far faster to print. */
#define WIDTH 330
#define HEIGHT 44
#define AXIS_HEIGHT 18
#define LABEL_MARGIN 18

struct axis {
	unsigned int first, end; /* in bars */
};

static void widen(struct axis *axis, const struct figure *figure)
{
	const struct histogram *histogram = &figure->histogram;

	if (!histogram->length)
		return;
	axis->first = MIN(axis->first, histogram->first / HIST_STEPS);
	axis->end = MAX(axis->end, (histogram->first + histogram->length - 1U) / HIST_STEPS + 1);
}

static unsigned int bar_width(const struct axis *axis)
{
	return WIDTH / (axis->end - axis->first);
}

/* It is drawn once, and every histogram refers to it. */
static void define_axis(FILE *out, const struct axis *axis)
{
	/* Bar 1 begins at the first doubling. */
	double first_log = log2((double)bucket_low_ns(HIST_STEPS)) - 1 + axis->first;
	unsigned int stride = axis->end - axis->first > 22 ? 100 : 10;

	fprintf(out, "<svg><defs><g id=axis><path class=grid d='M0 %gH%d'/>", HEIGHT + 0.5, WIDTH);
	for (uint64_t ns = 100; ns <= 100 * NS_PER_S; ns *= stride) {
		double x = (log2((double)ns) - first_log) * bar_width(axis);

		if (x >= LABEL_MARGIN && x <= WIDTH - LABEL_MARGIN)
			fprintf(out,
				"<path class=grid d='M%.1f 0V%d'/><text class=x x=%.1f y=%d>%s</text>",
				x, HEIGHT + 4, x, HEIGHT + AXIS_HEIGHT - 3,
				format_ns(NUMBER_BUFFER, ns));
	}
	fputs("</g></defs></svg>\n", out);
}

static void draw_bars(FILE *out, const struct axis *axis, const struct histogram *histogram)
{
	uint64_t counts[NR_BARS] = { 0 }, most = 1;

	for (unsigned int i = 0; i < histogram->length; i++)
		counts[(histogram->first + i) / HIST_STEPS] += histogram->counts[i];
	for (unsigned int bar = axis->first; bar < axis->end; bar++)
		most = MAX(most, counts[bar]);
	for (unsigned int bar = axis->first; bar < axis->end; bar++) {
		/* The tail is what people look for, so one atom in a million must still show. */
		long height = lround(fmax(HEIGHT * sqrt((double)counts[bar] / (double)most), 2));

		if (!counts[bar])
			continue;
		fprintf(out, "<rect x=%u y=%ld width=%u height=%ld><title>%" PRIu64 " from %s",
			(bar - axis->first) * bar_width(axis), HEIGHT - height, bar_width(axis) - 1,
			height, counts[bar],
			format_ns(NUMBER_BUFFER, bucket_low_ns(bar * HIST_STEPS)));
		if (bar + 1 < NR_BARS)
			fprintf(out, " to %s",
				format_ns(NUMBER_BUFFER, bucket_low_ns((bar + 1) * HIST_STEPS)));
		fputs("</title></rect>", out);
	}
}

static void draw_figure(FILE *out, const struct axis *axis, const char *name,
			const struct figure *figure)
{
	if (!figure->count)
		return;
	fprintf(out,
		"<p><b>%s</b> median %s, p99 %s, max %s</p><svg class=%s viewBox='0 0 %d %d' "
		"role=img aria-label='%s histogram'><use href='#axis'/>",
		name, format_ns(NUMBER_BUFFER, figure_percentile_ns(figure, 500)),
		format_ns(NUMBER_BUFFER, figure_percentile_ns(figure, 990)),
		format_ns(NUMBER_BUFFER, figure->max.ns), name, WIDTH, HEIGHT + AXIS_HEIGHT, name);
	draw_bars(out, axis, &figure->histogram);
	fputs("</svg>", out);
}

void html_histograms(FILE *out, const struct view *view)
{
	const struct row *rows[MAX_ROWS_DRAWN];
	/* At least from 256 ns to 1 ms. */
	struct axis axis = { bucket_of(1 << 8) / HIST_STEPS, bucket_of(1 << 20) / HIST_STEPS };
	size_t nr_rows = 0;

	for (size_t i = 0; i < view->nr_lines && nr_rows < MAX_ROWS_DRAWN; i++) {
		const struct row *row = view->lines[i].row;

		if (!row->run.count && !row->delay.count)
			continue;
		rows[nr_rows++] = row;
		widen(&axis, &row->run);
		widen(&axis, &row->delay);
	}
	fputs("<section id=histograms><h2>Histograms</h2><p>A bar for each doubling of the time. "
	      "Its height is the square root of its count, so that rare cases show.</p>\n",
	      out);
	define_axis(out, &axis);
	fputs("<div class=cards>", out);
	for (size_t i = 0; i < nr_rows; i++) {
		if (i == ROWS_SHOWN)
			fprintf(out,
				"</div><details><summary>The next %zu</summary><div class=cards>",
				nr_rows - i);
		fputs("<figure><figcaption>", out);
		html_row_name(out, rows[i], view->interval.scope.by);
		fputs("</figcaption>", out);
		draw_figure(out, &axis, "run", &rows[i]->run);
		draw_figure(out, &axis, "delay", &rows[i]->delay);
		fputs("</figure>\n", out);
	}
	fprintf(out, "</div>%s</section>\n", nr_rows > ROWS_SHOWN ? "</details>" : "");
}
