/* SPDX-License-Identifier: GPL-2.0 */
/* The perf events that take samples of the stack: one on each CPU that is wanted and online. */
#pragma once

#include "collect/tracer.h"
#include "model/scope.h"

struct sampler {
	struct tracer *tracer;
	struct sampler_event *events; /* by CPU */
};

/* Fills in the defaults, or the tick where perf events are not allowed, and the settings. */
int sampler_plan(struct sampling *sampling, struct settings *settings, unsigned int nr_cpus);

/* Does nothing unless the tracer was planned with a sampler. No CPUs means all of them. */
int sampler_open(struct sampler *sampler, struct tracer *tracer, const struct cpu_set *cpus);

/* Opens an event on each CPU that has come online. */
void sampler_refresh(struct sampler *sampler, uint64_t now_ns);

void sampler_close(struct sampler *sampler);
