/* SPDX-License-Identifier: GPL-2.0 */
/* Starting a tracer, in stages: probe, plan, load, map, attach, adopt. And stopping it. */
#pragma once

#include "collect/config.h"
#include "collect/tracer.h"

/* Reports its own failure, after which the tracer must still be closed. */
int loader_open(struct tracer *tracer, const struct collect_config *config);
void loader_close(struct tracer *tracer);

/* Sends libbpf's messages to standard error under -v, and otherwise nowhere. */
void loader_route_logs(void);
