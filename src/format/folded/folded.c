// SPDX-License-Identifier: GPL-2.0
/* --format folded: a stack on each line, as flamegraph.pl and speedscope read them. */
#include <inttypes.h>
#include <stdlib.h>

#include "format/output.h"
#include "view/describe.h"
#include "view/folding.h"

static void write_stack(const struct texts *frames, uint64_t ns, void *file)
{
	for (size_t i = 0; i < frames->count; i++) {
		if (i)
			fputc_unlocked(';', file);
		for (const char *at = frames->items[i]; *at; at++) {
			if (*at == ';')
				fputs_unlocked("\\x3b", file);
			else
				fputc_unlocked(*at, file);
		}
	}
	fprintf(file, " %" PRIu64 "\n", ns);
}

static void report(struct output *output, const struct view *view)
{
	folding_walk(view, output->options.figure, write_stack, output->file);
	/* The format has no place for them. */
	if (losses_any(&view->interval.lost)) {
		char *losses = describe_losses(&view->interval);

		log_note("%s", losses);
		free(losses);
	}
}

const struct format folded_format = {
	.name = "folded",
	.flags = FORMAT_HAS_ORDER | FORMAT_NEEDS_PROFILES,
	.report = report,
};
