// SPDX-License-Identifier: GPL-2.0
#include "model/vectors.h"

#include <string.h>

#include "util/base.h"

static const struct {
	struct work work;
	const char *words;
} vectors[] = {
	{ { CLASS_SOFTIRQ, "HI", .number = 0 }, "running drivers' urgent callbacks" },
	{ { CLASS_SOFTIRQ, "TIMER", .number = 1 }, "running timers" },
	{ { CLASS_SOFTIRQ, "NET_TX", .number = 2 }, "sending packets" },
	{ { CLASS_SOFTIRQ, "NET_RX", .number = 3 }, "receiving packets" },
	{ { CLASS_SOFTIRQ, "BLOCK", .number = 4 }, "finishing disk requests" },
	{ { CLASS_SOFTIRQ, "IRQ_POLL", .number = 5 }, "polling storage devices" },
	{ { CLASS_SOFTIRQ, "TASKLET", .number = 6 }, "running drivers' callbacks" },
	{ { CLASS_SOFTIRQ, "SCHED", .number = 7 }, "balancing tasks between CPUs" },
	{ { CLASS_SOFTIRQ, "HRTIMER", .number = 8 }, "running precise timers" },
	{ { CLASS_SOFTIRQ, "RCU", .number = 9 }, "freeing objects that are no longer in use" },
	/* Those that have tracepoints. A spurious interrupt may also come with any other number. */
	{ { CLASS_IRQ, "local_timer", .number = 0xec },
	  "running the clock tick and precise timers" },
	{ { CLASS_IRQ, "deferred_error_apic", .number = 0xf4 }, "noting hardware errors" },
	{ { CLASS_IRQ, "irq_work", .number = 0xf6 }, "running callbacks that were put off" },
	{ { CLASS_IRQ, "x86_platform_ipi", .number = 0xf7 },
	  "handling the platform's own interrupts" },
	{ { CLASS_IRQ, "threshold_apic", .number = 0xf9 }, "noting corrected hardware errors" },
	{ { CLASS_IRQ, "thermal_apic", .number = 0xfa }, "handling overheating warnings" },
	{ { CLASS_IRQ, "call_function_single", .number = 0xfb },
	  "answering another CPU's requests" },
	{ { CLASS_IRQ, "call_function", .number = 0xfc }, "answering requests sent to many CPUs" },
	{ { CLASS_IRQ, "reschedule", .number = 0xfd }, "being told to switch tasks" },
	{ { CLASS_IRQ, "error_apic", .number = 0xfe },
	  "handling the interrupt controller's errors" },
	{ { CLASS_IRQ, "spurious_apic", .number = 0xff },
	  "dismissing interrupts that have no cause" },
};

const char *vector_name(enum work_class class, unsigned int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++)
		if (vectors[i].work.class == class && vectors[i].work.number == (int)number)
			return vectors[i].work.name;
	return NULL;
}

const struct work *vector_at(size_t index)
{
	return index < ARRAY_SIZE(vectors) ? &vectors[index].work : NULL;
}

const char *vector_words(const struct work *work)
{
	for (size_t i = 0; work->name && i < ARRAY_SIZE(vectors); i++)
		if (vectors[i].work.class == work->class &&
		    !strcmp(vectors[i].work.name, work->name))
			return vectors[i].words;
	return NULL;
}
