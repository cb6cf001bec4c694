/* SPDX-License-Identifier: GPL-2.0 */
/* Prints timehist's lines: as a table, JSON or CSV. */
#pragma once

#include "cli/config.h"
#include "model/interval.h"
#include "output/sink.h"

struct atom_printer;

/* Prints the headings. Errors in writing are left for sink_flush() to find. */
struct atom_printer *atoms_begin(const struct config *config, const struct scope *scope,
				 const struct sink *sink);

/* Prints an atom, unless the scope's classes, CPUs or names leave it out. */
void atoms_print(struct atom_printer *printer, const struct atom *atom);

/* Prints the losses, unless they are NULL, and frees the printer. */
void atoms_end(struct atom_printer *printer, const struct losses *lost);
