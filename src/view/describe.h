/* SPDX-License-Identifier: GPL-2.0 */
/* Phrases about rows and scopes. Each is raw bytes, perhaps none, and the caller's to free. */
#pragma once

#include "model/interval.h"

/* What tells a row from others of its name: " in NET_RX, CPU 2, task nginx:812". */
char *describe_keys(const struct row *row, unsigned int by);

/* The filters as they would be typed, a space before each: " -C 0-3 -n 'eth*'". */
char *describe_filters(const struct scope *scope);
