/* SPDX-License-Identifier: GPL-2.0 */
/* The performance counters of --counters, opened on each CPU for the BPF programs to read. */
#pragma once

#include <linux/perf_event.h>

#include "collect/tracer.h"

int perf_counters_check_names(const struct texts *names);
int perf_counters_open(struct tracer *tracer, const struct texts *names);

/* Opens one of perf's generic events, whose name is known, with these further attributes. */
int perf_event_open_named(const char *name, struct perf_event_attr *attr, int cpu);
const char *perf_event_explain(int err);

/* Raises the soft limit on open files, which a descriptor for each CPU soon passes. */
void perf_event_allow_files(size_t count);

/* NULL if this counter can be opened; else why not. */
const char *perf_counters_obstacle(const char *name);
