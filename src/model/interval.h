/* SPDX-License-Identifier: GPL-2.0 */
/* An interval: all that is known about a stretch of time. A zeroed one is empty, and ready. */
#pragma once

#include "model/cpu_times.h"
#include "model/loss.h"
#include "model/row.h"
#include "model/scope.h"

#define NO_CPU (-1)
#define UTS_TEXT_LEN 65
#define UNTRACED_LEN 64

enum flight_state {
	FLIGHT_PENDING,
	FLIGHT_RUNNING,
};

/* Work in flight: one work's unfinished atoms in one state. All but the count is of the oldest. */
struct flight {
	const struct work *work; /* has no blame */
	enum flight_state state;
	uint64_t count;
	bool count_at_least; /* counting stopped at a limit, so there may be more */
	uint64_t age_ns;
	bool at_least;	    /* it began before tracing did */
	int cpu;	    /* or NO_CPU: an item on an unbound queue has none until it runs */
	struct task thread; /* the thread that it runs in, if known: pid is the thread id */
	char *stack;	    /* where that thread sleeps, as in struct blame; or NULL */
};

/* From /proc/net/softnet_stat. */
enum softnet_counter {
	SOFTNET_SQUEEZED, /* times that NET_RX ran out of its budget or time, with work left */
	SOFTNET_DROPPED,  /* packets that found a CPU's backlog full */
	NR_SOFTNET_COUNTERS,
};

struct interval {
	char host[UTS_TEXT_LEN];
	char kernel[UTS_TEXT_LEN];
	struct cpu_set online; /* at any time in the interval */
	uint64_t start_unix_ns;
	uint64_t start_ns; /* CLOCK_MONOTONIC */
	uint64_t elapsed_ns;
	struct scope scope;
	struct row *rows; /* in no order; interval_row() moves them */
	size_t nr_rows;
	struct flight *flights; /* at its end. With BY_CPU, a work has one for each CPU. */
	size_t nr_flights;
	struct cpu_times cpu_times; /* of every CPU, whatever the scope */
	struct losses lost;
	bool has_wakeups;			    /* its rows count IDLE_WAKEUPS */
	struct counts softnet[NR_SOFTNET_COUNTERS]; /* by CPU, zeros included; empty if unknown */
	struct counts gpes; /* ACPI's general-purpose events that fired, by number */
	/*
	 * The x86 vectors that fire on this machine but have no tracepoint, as /proc/interrupts
	 * names them, with commas between: "HYP,HVS". Empty if there are none.
	 */
	char untraced[UNTRACED_LEN];
	/* Private: rows by work and CPU, as an open-addressed table of row numbers plus one. */
	uint32_t *index;
	size_t index_size;
};

#define for_each_row(each, interval)                                                \
	for (struct row *each = (interval)->rows,                                   \
			*each##_end = (each) ? (each) + (interval)->nr_rows : NULL; \
	     (each) != each##_end; (each)++)

/* The row of this interned work and CPU. interval_row() adds it if it is not there. */
struct row *interval_find(const struct interval *interval, const struct work *work, int cpu);
struct row *interval_row(struct interval *interval, const struct work *work, int cpu);

/* Call after changing the works of rows. It joins those that have become the same. */
void interval_join_rows(struct interval *interval);

/* Flights are copied in, and then those of the same work and state are joined into the oldest. */
void interval_add_flight(struct interval *interval, const struct flight *flight);
void interval_join_flights(struct interval *interval);

/* The untraced vectors, one by one. Free the list with texts_free(). */
struct texts interval_untraced(const struct interval *interval);

/* Adds an untraced vector, unless it is there already. False if there is no room for it. */
bool interval_add_untraced(struct interval *interval, const char *vector);

/* The kernel's own accounts, summed over the scope's CPUs. All are zero if they are unknown. */
static inline struct cpu_time interval_cpu_time(const struct interval *interval)
{
	return cpu_times_sum(&interval->cpu_times, &interval->scope.cpus);
}

/* False if something was lost, or if some interrupts could not be traced. */
bool interval_is_complete(const struct interval *interval);

/* Extends sum, which may be zeroed, by the interval that follows it. */
void interval_add(struct interval *sum, const struct interval *next);

/* The same for the machine, times, scope and losses alone: no rows and no flights. */
void interval_add_header(struct interval *sum, const struct interval *next);

void interval_free(struct interval *interval);
