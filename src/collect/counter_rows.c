// SPDX-License-Identifier: GPL-2.0
/* The payload "counters": the performance counters in the kernel's rows. */
#include "collect/payloads.h"

void counters_read_row(struct tracer *tracer, uint32_t index, struct row *row)
{
	struct counter_values now;
	struct counters deltas;

	if (!tracer->settings.nr_counters)
		return;
	now = tracer->row_counters[index];
	for (int i = 0; i < MAX_COUNTERS; i++) {
		const struct counter_value *before = &tracer->counters_read[index].of[i];

		deltas.of[i] = (struct counter){
			.raw = now.of[i].raw - before->raw,
			.enabled_ns = now.of[i].enabled_ns - before->enabled_ns,
			.running_ns = now.of[i].running_ns - before->running_ns,
		};
	}
	tracer->counters_read[index] = now;
	counters_add(&row->counters, &deltas);
}

void counters_clear_row(struct tracer *tracer, uint32_t index)
{
	if (tracer->settings.nr_counters)
		tracer->row_counters[index] = tracer->counters_read[index] =
			(struct counter_values){ 0 };
}
