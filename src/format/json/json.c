// SPDX-License-Identifier: GPL-2.0
/* --format json: for programs, and the stored format, which saved.c reads back. */
#include "format/json/atoms.h"
#include "format/json/diff.h"
#include "format/json/report.h"

static void report(struct output *output, const struct view *view)
{
	json_write(output->file, view, output->options.findings);
}

const struct format json_format = {
	.name = "json",
	.flags = FORMAT_HAS_ORDER | FORMAT_IS_DATA | FORMAT_HAS_FINDINGS | FORMAT_EXPLAINS_ATOMS,
	.report = report,
	.atom = json_atom,
	.atoms_end = json_atoms_end,
	.diff = json_diff,
};
