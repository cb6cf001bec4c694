/* SPDX-License-Identifier: GPL-2.0 */
/* How the clock that the hooks read relates to this process's, and to the scheduler's. */
#pragma once

#include "collect/tracer.h"

/* Sets tracer->clock_offset_ns, and takes a first look at the scheduler's clock. */
int clocks_open(struct tracer *tracer);

/* Tells the hooks how fast their clock is drawing away from the scheduler's. Call now and then. */
void clocks_measure_drift(struct tracer *tracer);
