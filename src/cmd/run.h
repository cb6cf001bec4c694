/* SPDX-License-Identifier: GPL-2.0 */
/* A run of report, latency, timehist or top: what starts it, waits in it, and ends it. */
#pragma once

#include "cmd/command.h"
#include "cmd/feed.h"
#include "output/sink.h"

/* Long runs read the kernel this often, so that it can use the rows of dead tasks again. */
#define STEP_NS NS_PER_S

enum run_event {
	RUN_SERVED, /* the feed was serviced, and may have given atoms */
	RUN_DUE,    /* the time that was asked for has come */
	RUN_OVER,   /* by -d, a signal, the command's end or a closed pipe */
};

struct run {
	const struct config *config;
	struct feed *feed;
	struct sink sink;
	uint64_t start_ns;
	int input_fd; /* one more descriptor that ends a wait, or -1 */
	/* Private. */
	int signal_fd;
	int error; /* of a wait that failed, which ended the run */
	struct command command;
	uint64_t interrupted_ns; /* when the first signal came */
	uint64_t notice_s;
	int notice_width; /* of the countdown that is on the terminal */
};

/* Both report their own failure. Check all else between the two, for the second starts tracing. */
int run_open(struct run *run, const struct config *config);
int run_start(struct run *run);

/* Waits until a time of CLOCK_MONOTONIC at the latest. */
enum run_event run_wait(struct run *run, uint64_t until_ns);

/* Ends any command. Gives the result, or the status of a command that failed by itself. */
int run_close(struct run *run, int result);

/* A descriptor that is readable once the user asks to stop, which then no longer kills. */
int run_watch_signals(bool with_child);
