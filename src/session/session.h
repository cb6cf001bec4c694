/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session is one execution of report, latency, timehist or top. It holds the feed of intervals,
 * the output, the signals and the child command, and waits for all of them in one place.
 */
#pragma once

#include "session/child.h"
#include "session/feed.h"
#include "session/sink.h"

enum session_event {
	SESSION_WOKEN, /* early: a key was pressed, or the feed was serviced */
	SESSION_DUE,   /* the deadline has come */
	SESSION_OVER,  /* ended by -d, a signal, the child's exit or a closed pipe */
};

struct session {
	const struct config *config;
	struct feed *feed;
	struct sink sink;
	uint64_t start_ns;
	int input_fd; /* one more descriptor that ends a wait when it is readable, or -1 */

	/* Private. */
	int signal_fd;
	int error; /* of a wait that failed, which ended the session */
	struct child child;
	uint64_t interrupted_ns; /* when the first signal came */
	uint64_t notice_s;	 /* the seconds that the countdown on the terminal shows */
	int notice_width;	 /* and its width, or 0 if there is none */
};

/*
 * Both report their own failure. session_start() starts tracing, so check every option before it.
 * Call session_close() whatever they return.
 */
int session_open(struct session *session, const struct config *config);
int session_start(struct session *session);

/* Waits for an event, at most until a deadline on CLOCK_MONOTONIC. */
enum session_event session_wait(struct session *session, uint64_t until_ns);

/* Ends the child, if any. Returns its status if it failed by itself, and otherwise the result. */
int session_close(struct session *session, int result);
