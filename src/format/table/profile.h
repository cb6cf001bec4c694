/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles as text: each row that matters, opened into its functions, sleeps and holders. */
#pragma once

#include "diff/comparison.h"
#include "format/output.h"

void table_print_profiles(const struct output *output, const struct view *view);

/* The functions whose time changed most, after an empty line; or nothing, without profiles. */
void table_print_function_changes(const struct output *output, const struct comparison *comparison);
