/* SPDX-License-Identifier: GPL-2.0 */
/* Which of timehist's atoms a scope lets through. */
#pragma once

#include "model/atom.h"
#include "model/scope.h"

/* The scope must outlive the filter. */
struct atom_filter *atom_filter_new(const struct scope *scope);
void atom_filter_free(struct atom_filter *filter); /* NULL is allowed */

/*
 * NULL if the scope's classes, CPUs or names leave the atom out. Otherwise its work's name, which
 * is printable, spelled as perf does, and valid until the next call.
 */
const char *atom_filter_pass(struct atom_filter *filter, const struct atom *atom);
