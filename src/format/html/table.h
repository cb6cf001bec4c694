/* SPDX-License-Identifier: GPL-2.0 */
/* The table. A work and its parts share a <tbody>, so that they stay together when it is sorted. */
#pragma once

#include <stdio.h>

#include "view/layout.h"

void html_table(FILE *out, const struct view *view, const struct layout *layout);
