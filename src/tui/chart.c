// SPDX-License-Identifier: GPL-2.0
#include "tui/chart.h"

#include <math.h>
#include <string.h>

#include "util/base.h"
#include "view/units.h"

/* A line holds each of the partial blocks, and the full block. */
#define LEVELS_PER_LINE (NR_LEVELS + 1)
/* Sparklines do not use the full height, so that those of adjacent rows do not touch. */
#define SPARK_LEVELS 6
#define MAX_HISTOGRAM_WIDTH 128

int chart_scale(double value, double full, int top)
{
	if (value <= 0 || top <= 0)
		return 0;
	return MAX((int)lround(MIN(value / full, 1) * top), 1);
}

float chart_peak(const float *values, int count)
{
	float peak = 0;

	for (int i = 0; i < count; i++)
		peak = MAX(peak, values[i]);
	return peak;
}

void chart_bar(struct pen *pen, enum ink ink, double value, double full, int width)
{
	int filled = chart_scale(value, full, width);

	pen_repeat(pen, ink, glyph(GLYPH_BAR), filled);
	pen_repeat(pen, INK_FAINT, glyph(GLYPH_TRACK), width - filled);
}

static void draw_level(struct pen *pen, enum ink ink, int level)
{
	if (level <= 0)
		pen->x++;
	else
		pen_repeat(pen, ink, level > NR_LEVELS ? glyph(GLYPH_BLOCK) : level_glyph(level),
			   1);
}

void chart_spark(struct pen *pen, enum ink ink, const float *values, int count, float full)
{
	for (int i = 0; i < count; i++)
		draw_level(pen, ink, chart_scale(values[i], full, SPARK_LEVELS));
}

void chart_columns(struct pen *pen, enum ink ink, const float *values, int count, float full,
		   int height)
{
	int left = pen->x;

	for (int line = height - 1; line >= 0; line--) {
		pen->x = left;
		for (int i = 0; i < count; i++)
			draw_level(pen, ink,
				   chart_scale(values[i], full, height * LEVELS_PER_LINE) -
					   line * LEVELS_PER_LINE);
		pen_newline(pen);
	}
}

/* Whole decades, so that the axis has round marks and seldom moves. */
struct axis {
	uint64_t low_ns;
	int decades;
	int width;
};

static struct axis axis_for(const struct figure *figure, int width)
{
	struct axis axis = { .low_ns = 10, .decades = 1, .width = width };
	uint64_t least_ns = MIN(bucket_low_ns(figure->histogram.first), figure->max.ns);

	while (axis.low_ns <= least_ns / 10)
		axis.low_ns *= 10;
	for (uint64_t ns = figure->max.ns / axis.low_ns; ns >= 10; ns /= 10)
		axis.decades++;
	return axis;
}

static double position_of(const struct axis *axis, uint64_t ns)
{
	double decades = log10((double)MAX(ns, axis->low_ns) / (double)axis->low_ns);

	return MIN(decades / axis->decades, 1) * axis->width;
}

/* Buckets and columns do not line up, so a bucket is shared among the columns that it covers. */
static void spread_bucket(float *columns, const struct axis *axis, unsigned int bucket,
			  uint64_t count)
{
	double from = MIN(position_of(axis, bucket_low_ns(bucket)), axis->width - 0.5);
	double to = MAX(position_of(axis, bucket_high_ns(bucket)), from + 0.01);

	for (int i = (int)from; i < to && i < axis->width; i++)
		columns[i] +=
			(float)((double)count * (MIN(to, i + 1) - MAX(from, i)) / (to - from));
}

static void draw_axis(struct pen *pen, const struct axis *axis)
{
	struct pen marks = *pen;
	uint64_t ns = axis->low_ns;
	int left = pen->x;

	pen_repeat(pen, INK_FAINT, glyph(GLYPH_RULE), axis->width);
	pen_newline(pen);
	for (int decade = 0; decade < axis->decades; decade++, ns *= 10) {
		const char *text = format_ns(NUMBER_BUFFER, ns);

		marks.x = left + decade * axis->width / axis->decades;
		if (marks.x < pen->x || (int)strlen(text) > pen_room(&marks))
			continue;
		pen->x = marks.x;
		pen_repeat(&marks, INK_FAINT, glyph(GLYPH_AXIS_MARK), 1);
		pen_text(pen, INK_FAINT, text);
		pen->x++;
	}
	pen_newline(pen);
}

void chart_histogram(struct pen *pen, enum ink ink, const struct figure *figure, int height)
{
	const struct histogram *histogram = &figure->histogram;
	struct axis axis = axis_for(figure, MAX(MIN(pen_room(pen), MAX_HISTOGRAM_WIDTH), 1));
	float columns[MAX_HISTOGRAM_WIDTH] = { 0 };

	for (unsigned int i = 0; i < histogram->length; i++)
		spread_bucket(columns, &axis, histogram->first + i, histogram->counts[i]);
	chart_columns(pen, ink, columns, axis.width, chart_peak(columns, axis.width), height);
	draw_axis(pen, &axis);
}
