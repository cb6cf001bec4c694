/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of report and latency. Each is one struct output_format. */
#pragma once

#include <stdio.h>

#include "cli/config.h"
#include "output/sink.h"
#include "view/layout.h"

struct output {
	const struct config *config;
	const struct layout *layout;
	FILE *file;	  /* set for report() only; its errors are the caller's to find */
	bool on_terminal; /* so text may be cut to fit */
	bool color;
	int width;	     /* or ANY_WIDTH */
	uint64_t nr_reports; /* before this one */
	void *state;	     /* the format's own */
};

static inline struct output output_to(const struct sink *sink, const struct config *config,
				      const struct layout *layout)
{
	return (struct output){ .config = config,
				.layout = layout,
				.file = sink->file,
				.on_terminal = sink->on_terminal,
				.color = sink->color,
				.width = sink->width };
}

/* Only report() is required. Views are valid for the call. */
struct output_format {
	bool cumulative; /* report() is given the sum since the start */
	bool once;	 /* and is called only at the end of the run, even with -I */
	bool replaces;	 /* each report replaces the file of -o, atomically */

	void (*begin)(struct output *output);
	/* Each step of the run, in order: -I if given, else each saved interval or at most 1 s. */
	void (*sample)(struct output *output, const struct view *view);
	void (*report)(struct output *output, const struct view *view);
	/* Frees the state. It is called after begin() even if the run failed. */
	void (*end)(struct output *output);
};

extern const struct output_format table_format, json_format, csv_format, prometheus_format,
	html_format;
