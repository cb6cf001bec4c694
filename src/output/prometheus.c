// SPDX-License-Identifier: GPL-2.0
#include "output/output.h"

static void report(struct output *output, const struct view *view)
{
	(void)view;
	fputs("prometheus is not written yet\n", output->file);
}

const struct output_format prometheus_format = { .report = report };
