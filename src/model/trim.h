/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a long sum from growing as tasks come and go. */
#pragma once

#include "model/interval.h"

/* Whether a scope lets a work through. */
typedef bool work_filter(const struct scope *scope, const struct work *work);

/*
 * Once the sum has twice max_rows, all but that many are folded into "(other)" and counted as
 * overflow. Totals do not change. It keeps first what the scope asks for, if there is a
 * filter; then heavy works, then whole works rather than tasks and splits, and then the largest.
 */
void interval_trim(struct interval *interval, size_t max_rows, const struct scope *scope,
		   work_filter *filter);
