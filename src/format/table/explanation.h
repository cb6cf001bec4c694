/* SPDX-License-Identifier: GPL-2.0 */
/* The lines under a slow atom that say where its time went. */
#pragma once

#include "format/output.h"

void table_print_explanation(const struct output *output, const struct atom *atom);
