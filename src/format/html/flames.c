// SPDX-License-Identifier: GPL-2.0
#include "format/html/flames.h"

#include <inttypes.h>

#include "format/html/markup.h"
#include "view/folding.h"

EMBED(flames_style, "src/format/html/flames.css");
EMBED(flames_script, "src/format/html/flames.js");

static const struct {
	const char *title;
	const char *text;
} graphs[NR_PROFILE_FIGURES] = {
	[PROFILE_CPU] = { "CPU time", "The functions inside each work. A work's width is exact, "
				      "and what is below it is sampled." },
	[PROFILE_SLEEP] = { "Sleep", "Where each work slept or was preempted, timed exactly." },
	[PROFILE_DELAY] = { "Delay", "Who had the CPU or the queue while each work waited, and "
				     "where they were. This is sampled." },
};

/* A line is the time and then the frames, with tabs between. */
static void write_stack(const struct texts *frames, uint64_t ns, void *out)
{
	fprintf(out, "%" PRIu64, ns);
	for (size_t i = 0; i < frames->count; i++) {
		fputc('\t', out);
		html_text(out, frames->items[i]);
	}
	fputc('\n', out);
}

static void write_graph(FILE *out, const struct view *view, enum profile_figure figure)
{
	uint64_t width_ns = 0, samples = 0;

	for_each_row(row, &view->interval) {
		if (folding_repeats(view, row, figure))
			continue;
		width_ns += profile_width_ns(row->profile, figure);
		samples += profile_samples(row->profile, figure);
	}
	if (!width_ns)
		return;
	fprintf(out, "<section class=flames id=flames-%s><h2>%s</h2><p>%s",
		profile_figure_name(figure), graphs[figure].title, graphs[figure].text);
	if (figure != PROFILE_SLEEP)
		fprintf(out, " Samples: %" PRIu64 ".", samples);
	fputs(view->interval.scope.sampling.only_slow ? " Only slow atoms are here." : "", out);
	fputs(" Click a box to zoom in, and one above it to zoom out.</p>\n"
	      "<p class=tools><input type=search placeholder=Search aria-label='Search the graph'> "
	      "<output></output></p><div class=graph></div><p class=status></p><pre hidden>",
	      out);
	folding_walk(view, figure, write_stack, out);
	fputs("</pre></section>\n", out);
}

void html_flames(const struct output *output, const struct view *view)
{
	if (!view->interval.scope.sampling.on)
		return;
	fprintf(output->file, "<style>\n%s</style>\n", flames_style);
	for_each_figure(figure)
		if (!output->options.figure_named || figure == output->options.figure)
			write_graph(output->file, view, figure);
	fprintf(output->file, "<script>\n%s</script>\n", flames_script);
}
