/* SPDX-License-Identifier: GPL-2.0 */
/* The largest works against the CPUs that they ran on. */
#pragma once

#include <stdio.h>

#include "view/view.h"

/* The view has rows that are not split, in the order of their CPU time. */
void html_heat_map(FILE *out, const struct view *whole);
