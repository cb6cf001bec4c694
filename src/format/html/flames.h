/* SPDX-License-Identifier: GPL-2.0 */
/* The page's flame graphs. It holds their stacks as text, and flames.js draws them. */
#pragma once

#include "format/output.h"

/* Writes nothing unless the view has profiles. */
void html_flames(const struct output *output, const struct view *view);
