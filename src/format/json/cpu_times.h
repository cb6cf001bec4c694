/* SPDX-License-Identifier: GPL-2.0 */
/* An interval's "cpu_times": the sums over its CPUs, and each CPU's own. */
#pragma once

#include "format/json/field.h"

extern const struct codec cpu_times_codec; /* struct interval */
