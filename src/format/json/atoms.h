/* SPDX-License-Identifier: GPL-2.0 */
/* timehist's lines as JSON. See struct format. */
#pragma once

#include "format/json/field.h"
#include "format/output.h"

/* An atom with its work beside it, as it is written and read. */
struct atom_record {
	struct work work;
	struct atom atom;
};

extern const struct field atom_fields[]; /* struct atom_record */

void json_atom(const struct output *output, struct buffer *line, const struct atom *atom,
	       const char *name);
void json_atoms_end(const struct output *output, const struct interval *run);
