// SPDX-License-Identifier: GPL-2.0
#include "format/table/explanation.h"

#include <stdlib.h>

#include "format/table/style.h"
#include "util/text.h"
#include "view/breakdown.h"
#include "view/units.h"

#define HEADING_INDENT 2
#define TIME_WIDTH 7
#define LINE_WIDTH 100 /* where the output has none */

/* The wait or the run is left closed if it is shorter than this, and a small part of the two. */
#define NOTABLE_NS NS_PER_MS
#define NOTABLE_PERCENT 10

static void print_breakdown(const struct output *output, const struct atom *atom,
			    enum atom_phase phase)
{
	int width = output->width == ANY_WIDTH ? LINE_WIDTH : output->width;
	int indent = STACK_INDENT + TIME_WIDTH + COLUMN_GAP;
	struct breakdown breakdown = breakdown_make(&atom->explanation, phase, width - indent);

	for (size_t i = 0; i < breakdown.count; i++) {
		char *text = text_printable(breakdown.lines[i].text);

		fprintf(output->file, "%*s%*s", STACK_INDENT + TIME_WIDTH,
			format_ns(NUMBER_BUFFER, breakdown.lines[i].ns), COLUMN_GAP, "");
		text_wrap(output->file, text, indent, output->width);
		free(text);
	}
	breakdown_free(&breakdown);
}

void table_print_explanation(const struct output *output, const struct atom *atom)
{
	uint64_t ns[NR_PHASES] = { atom->delay_ns == UNKNOWN_NS ? 0 : atom->delay_ns,
				   atom->run_ns == UNKNOWN_NS ? 0 : atom->run_ns };
	uint64_t share_ns = (ns[PHASE_WAIT] + ns[PHASE_RUN]) / 100 * NOTABLE_PERCENT;

	for (enum atom_phase phase = 0; phase < NR_PHASES; phase++) {
		if (!ns[phase] || ns[phase] < MIN(NOTABLE_NS, share_ns))
			continue;
		table_print_text(output, DIM, HEADING_INDENT, "%s %s", phase_verb(phase),
				 format_ns(NUMBER_BUFFER, ns[phase]));
		print_breakdown(output, atom, phase);
	}
}
