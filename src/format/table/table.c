// SPDX-License-Identifier: GPL-2.0
/* --format table: text for people, on a terminal or in a pipe. */
#include "format/table/atoms.h"
#include "format/table/diff.h"
#include "format/table/findings.h"
#include "format/table/grid.h"
#include "format/table/histogram.h"
#include "format/table/profile.h"
#include "format/table/prose.h"

static void print_rows(const struct output *output, const struct view *view)
{
	const struct output_options *options = &output->options;

	if (!options->profiles || options->columns_named)
		table_print_grid(output, view);
	if (options->profiles && options->columns_named)
		fputc('\n', output->file);
	if (options->profiles)
		table_print_profiles(output, view);
}

static void report(struct output *output, const struct view *view)
{
	if (output->options.findings) {
		table_print_findings(output, view);
		return;
	}
	if (output->nr_reports)
		fputc('\n', output->file);
	table_print_summary(output, view);
	fputc('\n', output->file);
	if (view->nr_lines)
		print_rows(output, view);
	else
		fputs("No work of that kind ran.\n", output->file);
	if (output->options.histograms)
		table_print_histograms(output, view);
	fputc('\n', output->file);
	table_print_closing(output, view);
}

const struct format table_format = {
	.name = "table",
	.flags = FORMAT_HAS_COLUMNS | FORMAT_HAS_ORDER | FORMAT_DRAWS_BARS | FORMAT_IS_FOR_PEOPLE |
		 FORMAT_FITS_SCREEN | FORMAT_HAS_FINDINGS | FORMAT_EXPLAINS_ATOMS,
	.report = report,
	.atoms_begin = table_atoms_begin,
	.atom = table_atom,
	.atoms_end = table_atoms_end,
	.diff = table_diff,
};
