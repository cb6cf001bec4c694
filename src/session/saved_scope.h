/* SPDX-License-Identifier: GPL-2.0 */
/* Applies the options of the command line to the scope that a file was saved with. */
#pragma once

#include "cli/config.h"
#include "model/interval.h"

/*
 * Fills the scope with what was saved, narrowed by the options. One that the file cannot answer is
 * wrong usage, and is reported.
 */
int saved_scope_narrow(struct scope *scope, const struct config *config,
		       const struct interval *saved);
