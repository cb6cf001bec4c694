/* SPDX-License-Identifier: GPL-2.0 */
/* The long waits of a report, finished or not, each with the kind of its cause. */
#pragma once

#include "why/evidence.h"

enum wait_cause {
	CAUSE_KERNEL, /* kernel code had the CPU, or seemed to have interrupts off */
	CAUSE_PAUSE,  /* the timer came late, though no kernel code was running */
	CAUSE_QUEUE,  /* an earlier item had the queue */
	CAUSE_OTHER,  /* a task in user space, several things in turn, or nothing that is known */
};

struct wait {
	const struct work *work;
	const struct row *row; /* whose longest delay it is; NULL if it is still pending */
	struct maximum max;    /* the wait owns a reference to the holder */
	bool is_timer;	       /* the timer interrupt came late */
	bool at_least;	       /* it began before tracing did */
	enum wait_cause cause;
	double score;
};

struct waits {
	struct wait *all;
	size_t count;
};

/* Those that reach a limit. Late timers come first, since they explain others; then the worst. */
struct waits waits_gather(const struct evidence *evidence);
void waits_free(struct waits *waits);

/* How many of a row's delays were at least half as long as its longest. */
uint64_t count_similar_delays(const struct row *row);
