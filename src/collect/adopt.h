/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the work that was running, asleep or waiting before the hooks were attached. */
#pragma once

#include "collect/tracer.h"

/* Sets *incomplete if more was waiting than could be found. Reports its own failure. */
int adopt_earlier_work(struct tracer *tracer, bool *incomplete);
