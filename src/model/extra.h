/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The extra counters that some classes keep in row.extras. The table here drives the columns,
 * JSON, Prometheus and top's detail.
 */
#pragma once

#include "model/class.h"

/* Flags of an extra counter. */
#define EXTRA_IS_TIME (1U << 0) /* it is in nanoseconds */
#define EXTRA_IS_MEAN (1U << 1) /* its slot divided by the row's count: shown, but never saved */

/*
 * The slots are those of bpf/classes.h. The name is the column's; the JSON key and the metric's
 * name are made from it. In top, the phrase follows the value; NULL leaves the counter out.
 *
 * X(constant, class, slot, flags, name, column heading, column help, metric help, phrase)
 */
#define CLASS_EXTRAS(X)                                                                           \
	X(UNHANDLED, CLASS_IRQ, IRQ_UNHANDLED, 0, "unhandled", "UNHANDLED",                       \
	  "Interrupts that the handler said were not its own.",                                   \
	  "Interrupts that the handler declined", " unhandled")                                   \
	X(KSOFTIRQD, CLASS_SOFTIRQ, SOFTIRQ_THREADED_NS, EXTRA_IS_TIME, "ksoftirqd", "KSOFTIRQD", \
	  "The part of a softirq's CPU time that ran in ksoftirqd.", "CPU time in ksoftirqd",     \
	  " in ksoftirqd")                                                                        \
	X(PACKETS, CLASS_NAPI, NAPI_PACKETS, 0, "packets", "PACKETS",                             \
	  "Packets that a device's polls took.", "Packets that the polls took", NULL)             \
	X(PACKETS_PER_POLL, CLASS_NAPI, NAPI_PACKETS, EXTRA_IS_MEAN, "packets-per-poll",          \
	  "PKT/POLL", "The mean number of packets that one poll took.", NULL, " packets a poll")  \
	X(FULL_POLLS, CLASS_NAPI, NAPI_FULL_POLLS, 0, "full-polls", "FULL POLLS",                 \
	  "Polls that used their whole budget.", "Polls that used their whole budget",            \
	  " full polls")

/* One row of the table. */
struct extra {
	enum work_class class;
	unsigned int slot; /* in row.extras */
	unsigned int flags;
	const char *name;
	const char *metric_help;
	const char *phrase;
};

extern const struct extra extra_table[]; /* ends with a zeroed row */

/* Its name for programs, "full_polls", followed by this unit if it is a time. Free it. */
char *extra_key(const struct extra *extra, const char *time_unit);
