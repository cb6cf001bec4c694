// SPDX-License-Identifier: GPL-2.0
#include "session/session.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "collect/privilege.h"
#include "session/signals.h"
#include "util/base.h"

/* A second signal within this time is a duplicate: sudo and timeout deliver one twice. */
#define DUPLICATE_NS (200 * NS_PER_MS)

int session_open(struct session *session, const struct config *config)
{
	int err;

	*session = (struct session){ .config = config, .input_fd = -1, .signal_fd = -1 };
	err = sink_open(&session->sink, config->output);
	session->sink.has_heading = config->format->flags & FORMAT_HAS_HEADING;
	return err ?: feed_open(&session->feed, config);
}

/* A countdown is shown only in the foreground, and only if nothing else is being printed. */
static bool wants_notice(const struct session *session)
{
	const struct config *config = session->config;
	bool streams = config->interval_ns || config->subcommand == CMD_TIMEHIST;

	return config->subcommand != CMD_TOP && (!streams || sink_is_file(&session->sink)) &&
	       tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* The child shares the terminal, so print one line instead of a countdown. */
static void announce_child(const struct session *session)
{
	if (wants_notice(session))
		fprintf(stderr, "Tracing while %s runs.\n", session->config->command[0]);
}

static unsigned int privileges_to_keep(const struct session *session)
{
	const struct config *config = session->config;
	/* top saves files, and loads the tracer again when a key turns a class on. */
	unsigned int keep = config->subcommand == CMD_TOP ? KEEP_FILES | KEEP_TRACING : 0;

	/* A CPU that comes online needs a perf event. */
	if (config->scope.sampling.on)
		keep |= KEEP_TRACING | (config->subcommand == CMD_TIMEHIST ? KEEP_PRIORITY : 0);
	return keep | (sink_is_file(&session->sink) ? KEEP_FILES : 0) |
	       (config->command ? KEEP_SIGNALS : 0);
}

int session_start(struct session *session)
{
	const struct config *config = session->config;
	int err;

	session->signal_fd = signals_watch(config->command);
	if (session->signal_fd < 0)
		return session->signal_fd;
	feed_stop_on(session->feed, session->signal_fd);
	err = feed_start(session->feed);
	if (err || config->input)
		return err;
	session->start_ns = clock_ns(CLOCK_MONOTONIC);
	if (config->command) {
		announce_child(session);
		err = child_start(&session->child, config->command);
	}
	return err ?: privilege_drop(privileges_to_keep(session));
}

static void erase_notice(struct session *session)
{
	if (session->notice_width)
		fprintf(stderr, "\r%*s\r", session->notice_width, "");
	session->notice_width = 0;
}

static void show_notice(struct session *session, uint64_t now_ns)
{
	uint64_t duration_ns = session->config->duration_ns, gone_ns = now_ns - session->start_ns;
	uint64_t left_s = (duration_ns - MIN(duration_ns, gone_ns) + NS_PER_S - 1) / NS_PER_S;
	uint64_t seconds = duration_ns ? left_s : gone_ns / NS_PER_S;

	if ((session->notice_width && seconds == session->notice_s) || session->config->command ||
	    !wants_notice(session))
		return;
	erase_notice(session);
	session->notice_s = seconds;
	session->notice_width = fprintf(stderr, "Tracing, %" PRIu64 " s %s. Ctrl-C ends it.",
					seconds, duration_ns ? "left" : "so far") +
				(int)strlen("^C");
}

/* Returns true if a signal has ended the session. */
static bool handle_signals(struct session *session)
{
	struct signalfd_siginfo info;
	bool over = false;

	while (signals_read(session->signal_fd, &info)) {
		if (info.ssi_signo == SIGCHLD) {
			over |= child_reap(&session->child);
			continue;
		}
		/* A signal from the terminal, such as Ctrl-C, has reached the child already. */
		if (info.ssi_code != SI_KERNEL)
			child_signal(&session->child, (int)info.ssi_signo);
		session->interrupted_ns = session->interrupted_ns ?: clock_ns(CLOCK_MONOTONIC);
		over = true;
	}
	return over;
}

enum session_event session_wait(struct session *session, uint64_t until_ns)
{
	uint64_t end_ns = session->config->duration_ns
				  ? session->start_ns + session->config->duration_ns
				  : UINT64_MAX;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t wait_ns = MAX(now_ns, MIN(until_ns, end_ns)) - now_ns;
	struct timespec timeout = { (time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S) };
	struct pollfd fds[] = {
		{ .fd = session->signal_fd, .events = POLLIN },
		{ .fd = feed_fd(session->feed), .events = POLLIN },
		{ .fd = sink_fd(&session->sink) }, /* for POLLERR: no reader */
		{ .fd = session->input_fd, .events = POLLIN },
	};

	show_notice(session, now_ns);
	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) < 0 && errno != EINTR) {
		erase_notice(session);
		session->error = log_fail(-EIO, "cannot wait for events: %s", strerror(errno));
		return SESSION_OVER;
	}
	if (fds[1].revents)
		feed_service(session->feed);
	now_ns = clock_ns(CLOCK_MONOTONIC);
	if ((fds[0].revents && handle_signals(session)) || fds[2].revents || now_ns >= end_ns) {
		erase_notice(session);
		return SESSION_OVER;
	}
	return now_ns >= until_ns ? SESSION_DUE : SESSION_WOKEN;
}

/* Waits for the child to exit, however long it takes, unless the user sends another signal. */
static void end_child(struct session *session)
{
	if (!session->interrupted_ns)
		child_signal(&session->child, SIGTERM);
	while (session->child.pid) {
		if (poll(&(struct pollfd){ .fd = session->signal_fd, .events = POLLIN }, 1, -1) <
			    0 &&
		    errno != EINTR)
			break;
		if (handle_signals(session) && session->interrupted_ns &&
		    clock_ns(CLOCK_MONOTONIC) > session->interrupted_ns + DUPLICATE_NS)
			break;
	}
}

int session_close(struct session *session, int result)
{
	int status = session->interrupted_ns ? 0 : session->child.status;

	erase_notice(session);
	feed_close(session->feed);
	sink_close(&session->sink);
	end_child(session);
	if (session->signal_fd >= 0)
		close(session->signal_fd);
	return status ?: result ?: session->error;
}
