/* SPDX-License-Identifier: GPL-2.0 */
/* timehist's lines as a table. See struct format. */
#pragma once

#include "format/output.h"

void table_atoms_begin(const struct output *output);
void table_atom(const struct output *output, struct buffer *line, const struct atom *atom,
		const char *name);
void table_atoms_end(const struct output *output, const struct interval *run);
