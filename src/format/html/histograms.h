/* SPDX-License-Identifier: GPL-2.0 */
/* Histograms with a bar for each doubling, all on one axis so that they can be compared. */
#pragma once

#include <stdio.h>

#include "view/view.h"

void html_histograms(FILE *out, const struct view *view);
