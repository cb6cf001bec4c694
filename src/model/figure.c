// SPDX-License-Identifier: GPL-2.0
#include "model/figure.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

uint64_t bucket_low_ns(unsigned int bucket)
{
	uint64_t units = bucket;

	if (bucket >= HIST_STEPS)
		units = (HIST_STEPS + units % HIST_STEPS) << (bucket / HIST_STEPS - 1);
	return units << HIST_UNIT_SHIFT;
}

uint64_t bucket_high_ns(unsigned int bucket)
{
	return bucket < HIST_BUCKETS - 1 ? bucket_low_ns(bucket + 1) : INT64_MAX;
}

static void widen(struct histogram *histogram, unsigned int first, unsigned int end)
{
	uint64_t *counts;

	if (histogram->length) {
		first = MIN(first, histogram->first);
		end = MAX(end, (unsigned int)histogram->first + histogram->length);
	}
	if (end - first == histogram->length)
		return;
	counts = xcalloc(end - first, sizeof(*counts));
	if (histogram->length)
		memcpy(counts + (histogram->first - first), histogram->counts,
		       histogram->length * sizeof(*counts));
	free(histogram->counts);
	*histogram = (struct histogram){ .counts = counts, .first = first, .length = end - first };
}

void histogram_add(struct histogram *histogram, unsigned int first, const uint64_t *counts,
		   unsigned int length)
{
	uint64_t *sums;

	if (!length)
		return;
	widen(histogram, first, first + length);
	sums = histogram->counts + (first - histogram->first);
	for (unsigned int i = 0; i < length; i++)
		sums[i] += counts[i];
}

void figure_set_max(struct figure *figure, const struct maximum *max)
{
	if (max->holder)
		work_hold(max->holder);
	work_release(figure->max.holder);
	figure->max = *max;
}

void figure_add(struct figure *sum, const struct figure *figure)
{
	if (figure->count && (!sum->count || figure->max.ns > sum->max.ns))
		figure_set_max(sum, &figure->max);
	sum->count += figure->count;
	sum->total_ns += figure->total_ns;
	histogram_add(&sum->histogram, figure->histogram.first, figure->histogram.counts,
		      figure->histogram.length);
}

void figure_free(struct figure *figure)
{
	work_release(figure->max.holder);
	free(figure->histogram.counts);
	*figure = (struct figure){ 0 };
}

uint64_t figure_avg_ns(const struct figure *figure)
{
	return figure->total_ns / figure->count;
}

uint64_t figure_percentile_ns(const struct figure *figure, unsigned int per_mille)
{
	const struct histogram *histogram = &figure->histogram;
	uint64_t rank = ((unsigned __int128)figure->count * per_mille + 999) / 1000;
	uint64_t seen = 0;

	/* The last atom in rank is the maximum, which is known exactly. */
	for (unsigned int i = 0; i < histogram->length && rank < figure->count; i++) {
		uint64_t low = bucket_low_ns(histogram->first + i);
		uint64_t high = bucket_high_ns(histogram->first + i);

		seen += histogram->counts[i];
		if (seen >= MAX(rank, 1))
			return MIN(low + (high - low) / 2, figure->max.ns);
	}
	return figure->max.ns;
}
