// SPDX-License-Identifier: GPL-2.0
/* --format prometheus: what serve would answer, for node_exporter's textfile collector. */
#include <stdlib.h>

#include "metrics/metrics.h"
#include "output/output.h"
#include "util/base.h"

static void begin(struct output *output)
{
	struct metrics *metrics = xcalloc(1, sizeof(*metrics));

	metrics->max_rows = output->config->max_rows;
	output->state = metrics;
}

static void sample(struct output *output, const struct view *view)
{
	metrics_add(output->state, view);
}

static void report(struct output *output, UNUSED const struct view *view)
{
	struct buffer text = { 0 };

	metrics_write(output->state, &text);
	fwrite(text.data, 1, text.length, output->file);
	free(text.data);
}

static void end(struct output *output)
{
	metrics_free(output->state);
	free(output->state);
}

const struct output_format prometheus_format = {
	.replaces = true,
	.begin = begin,
	.sample = sample,
	.report = report,
	.end = end,
};
