// SPDX-License-Identifier: GPL-2.0
#include "format/table/histogram.h"

#include <stdlib.h>

#include "format/table/style.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/units.h"

#define FINE_BARS 8 /* buckets are joined, up to a doubling, until there are no more than this */
#define TIME_WIDTH 6
#define MAX_BAR_WIDTH 50
#define MIN_BAR_WIDTH 8

static void put_bar(struct buffer *bar, uint64_t count, uint64_t most, int width)
{
	static const char *const blocks[] = { "\u258f", "\u258e", "\u258d", "\u258c",
					      "\u258b", "\u258a", "\u2589", "\u2588" };
	int full = ARRAY_SIZE(blocks);
	/* The rare slow atom is what people look for, so even a count of 1 gets a bar. */
	int eighths = count ? MAX(1, (int)((double)count / (double)most * width * full)) : 0;

	for (; eighths > 0; eighths -= full)
		buffer_put(bar, text_has_unicode() ? blocks[MIN(eighths, full) - 1] : "#");
	buffer_add(bar, "", 1);
}

static void put_range(struct buffer *line, unsigned int first, unsigned int end)
{
	table_put(line, false, PLAIN, format_ns(NUMBER_BUFFER, bucket_low_ns(first)),
		  TIME_WIDTH + 2);
	buffer_put(line, " - ");
	table_put(line, false, PLAIN,
		  end < HIST_BUCKETS ? format_ns(NUMBER_BUFFER, bucket_low_ns(end)) : "",
		  TIME_WIDTH);
}

static void print_bars(const struct output *output, const struct figure *figure, const char *style)
{
	const struct histogram *histogram = &figure->histogram;
	unsigned int span = 2 /* buckets in a bar */, first = HIST_BUCKETS, last = 0;
	uint64_t bars[HIST_BUCKETS] = { 0 }, most = 0;
	int digits = (int)strlen(format_fixed(NUMBER_BUFFER, figure->count, 0));
	struct buffer line = { 0 }, bar = { 0 };

	while (span < HIST_STEPS && histogram->length > FINE_BARS * span)
		span *= 2;
	for (unsigned int i = 0; i < histogram->length; i++) {
		unsigned int at = (histogram->first + i) / span;

		if (!histogram->counts[i])
			continue;
		bars[at] += histogram->counts[i];
		most = MAX(most, bars[at]);
		first = MIN(first, at);
		last = at;
	}
	for (unsigned int at = first; at <= last; at++, bar.length = 0) {
		int room;

		put_range(&line, at * span, (at + 1) * span);
		table_put(&line, false, PLAIN, format_fixed(NUMBER_BUFFER, bars[at], 0),
			  digits + COLUMN_GAP);
		buffer_pad(&line, COLUMN_GAP);
		room = output->width == ANY_WIDTH ? MAX_BAR_WIDTH
						  : output->width - (int)line.length;
		put_bar(&bar, bars[at], most, MAX(MIN_BAR_WIDTH, MIN(room, MAX_BAR_WIDTH)));
		table_put(&line, output->color, style, bar.data, 0);
		buffer_write_line(&line, output->file);
	}
	free(line.data);
	free(bar.data);
}

static void print_histogram(const struct output *output, const struct row *row,
			    const struct figure *figure, unsigned int by)
{
	char *name, *keys;

	if (!figure->count)
		return;
	name = describe_work(row->work);
	keys = describe_keys(row, by);
	fputc('\n', output->file);
	table_print_text(output, BOLD, 0, "%s %s%s: %s", class_name(row->work->class), name, keys,
			 figure == &row->run ? "run time" : "delay");
	free(name);
	free(keys);
	print_bars(output, figure, class_color(row->work->class));
}

void table_print_histograms(const struct output *output, const struct view *view)
{
	for (size_t i = 0; i < view->nr_lines; i++) {
		const struct row *row = view->lines[i].row;

		if (!output->options.delays_only)
			print_histogram(output, row, &row->run, view->interval.scope.by);
		print_histogram(output, row, &row->delay, view->interval.scope.by);
	}
}
