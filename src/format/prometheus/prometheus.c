// SPDX-License-Identifier: GPL-2.0
/* --format prometheus: what serve would answer, for node_exporter's textfile collector. */
#include <stdlib.h>

#include "format/output.h"
#include "format/prometheus/exposition.h"
#include "util/base.h"

static void begin(struct output *output)
{
	struct metrics *metrics = xcalloc(1, sizeof(*metrics));

	metrics->max_rows = output->options.max_rows;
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

const struct format prometheus_format = {
	.name = "prometheus",
	.flags = FORMAT_REPLACES,
	.begin = begin,
	.sample = sample,
	.report = report,
	.end = end,
};
