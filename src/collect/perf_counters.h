/* SPDX-License-Identifier: GPL-2.0 */
/* The performance counters of --counters, opened on each CPU for the BPF programs to read. */
#pragma once

#include "collect/tracer.h"

int perf_counters_check_names(const struct texts *names);
int perf_counters_open(struct tracer *tracer, const struct texts *names);

/* NULL if this counter can be opened; else why not. */
const char *perf_counters_obstacle(const char *name);
