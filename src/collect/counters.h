/* SPDX-License-Identifier: GPL-2.0 */
/* The performance counters of --counters, opened on each CPU for the BPF programs to read. */
#pragma once

#include "collect/tracer.h"

int counters_check_names(const struct texts *names);
int counters_open(struct tracer *tracer, const struct texts *names);

/* NULL if this counter can be opened; else why not. */
const char *counters_obstacle(const char *name);
