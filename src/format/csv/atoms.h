/* SPDX-License-Identifier: GPL-2.0 */
/* timehist's lines as CSV. See struct format. */
#pragma once

#include "format/output.h"

void csv_atoms_begin(const struct output *output);
void csv_atom(const struct output *output, struct buffer *line, const struct atom *atom,
	      const char *name);
void csv_atoms_end(const struct output *output, const struct interval *run);
