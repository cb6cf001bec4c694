/* SPDX-License-Identifier: GPL-2.0 */
/* The section that the page opens with. */
#pragma once

#include <stdio.h>

#include "view/view.h"

/* Where there are no findings it writes nothing, unless the user asked for them. */
void html_findings(FILE *out, const struct view *view, bool asked_for);
