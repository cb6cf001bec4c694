/* SPDX-License-Identifier: GPL-2.0 */
/* What the options mean when they are put to a saved report. */
#pragma once

#include "cli/config.h"
#include "model/interval.h"

/*
 * Fills the scope with what was saved, narrowed by the options. One that the file cannot answer is
 * wrong usage, and is reported.
 */
int replay_scope(struct scope *scope, const struct config *config, const struct interval *saved);
