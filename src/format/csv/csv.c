// SPDX-License-Identifier: GPL-2.0
/* --format csv: for spreadsheets and scripts. */
#include "format/csv/atoms.h"
#include "format/csv/diff.h"
#include "format/csv/report.h"

const struct format csv_format = {
	.name = "csv",
	.flags = FORMAT_HAS_COLUMNS | FORMAT_HAS_ORDER | FORMAT_IS_DATA | FORMAT_HAS_HEADING,
	.report = csv_report,
	.atoms_begin = csv_atoms_begin,
	.atom = csv_atom,
	.atoms_end = csv_atoms_end,
	.diff = csv_diff,
};
