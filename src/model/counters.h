/* SPDX-License-Identifier: GPL-2.0 */
/* The performance counters of --counters: one of the payloads of a row. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/scope.h"

#define MAX_COUNTERS 8

/* A counter as it was read. It may have shared the hardware, and run for part of the time. */
struct counter {
	uint64_t raw;
	uint64_t enabled_ns;
	uint64_t running_ns; /* 0: not counted */
};

struct counters {
	struct counter of[MAX_COUNTERS]; /* in the order of scope.counters */
};

/* Adds more to *sum, which is allocated if it is NULL. */
void counters_add(struct counters **sum, const struct counters *more);
void counters_free(struct counters *counters);

/* The index of the counter of this name or its synonym in a scope, or -ENOENT. */
int counter_find(const struct scope *scope, const char *name);

/* The count, scaled up if the counter ran for only part of the time; and whether it did. */
uint64_t counter_scale(const struct counter *counter);
bool counter_is_scaled(const struct counter *counter);
