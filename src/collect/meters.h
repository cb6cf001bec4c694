/* SPDX-License-Identifier: GPL-2.0 */
/* The performance counters of --counters, opened on each CPU for the BPF programs to read. */
#pragma once

#include "collect/tracer.h"

int meters_check_names(const struct texts *names);
int meters_open(struct tracer *tracer, const struct texts *names);

/* NULL if this counter can be opened; else why not. */
const char *meters_obstacle(const char *name);
