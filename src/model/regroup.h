/* SPDX-License-Identifier: GPL-2.0 */
/* --tasks comm and --cgroup-depth: sums the rows that these options no longer tell apart. */
#pragma once

#include "model/interval.h"

/* Does nothing if the scope has neither option. */
void interval_regroup(struct interval *interval, const struct scope *scope);
