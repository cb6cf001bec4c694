// SPDX-License-Identifier: GPL-2.0
#include "model/vectors.h"

#include "util/base.h"

static const struct work vectors[] = {
	{ CLASS_SOFTIRQ, "HI", .number = 0 },
	{ CLASS_SOFTIRQ, "TIMER", .number = 1 },
	{ CLASS_SOFTIRQ, "NET_TX", .number = 2 },
	{ CLASS_SOFTIRQ, "NET_RX", .number = 3 },
	{ CLASS_SOFTIRQ, "BLOCK", .number = 4 },
	{ CLASS_SOFTIRQ, "IRQ_POLL", .number = 5 },
	{ CLASS_SOFTIRQ, "TASKLET", .number = 6 },
	{ CLASS_SOFTIRQ, "SCHED", .number = 7 },
	{ CLASS_SOFTIRQ, "HRTIMER", .number = 8 },
	{ CLASS_SOFTIRQ, "RCU", .number = 9 },
	/* Those that have tracepoints. A spurious interrupt may also come with any other number. */
	{ CLASS_IRQ, "local_timer", .number = 0xec },
	{ CLASS_IRQ, "deferred_error_apic", .number = 0xf4 },
	{ CLASS_IRQ, "irq_work", .number = 0xf6 },
	{ CLASS_IRQ, "x86_platform_ipi", .number = 0xf7 },
	{ CLASS_IRQ, "threshold_apic", .number = 0xf9 },
	{ CLASS_IRQ, "thermal_apic", .number = 0xfa },
	{ CLASS_IRQ, "call_function_single", .number = 0xfb },
	{ CLASS_IRQ, "call_function", .number = 0xfc },
	{ CLASS_IRQ, "reschedule", .number = 0xfd },
	{ CLASS_IRQ, "error_apic", .number = 0xfe },
	{ CLASS_IRQ, "spurious_apic", .number = 0xff },
};

const char *vector_name(enum work_class class, unsigned int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++)
		if (vectors[i].class == class && vectors[i].number == (int)number)
			return vectors[i].name;
	return NULL;
}

const struct work *vector_at(size_t index)
{
	return index < ARRAY_SIZE(vectors) ? &vectors[index] : NULL;
}
