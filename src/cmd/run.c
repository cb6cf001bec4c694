// SPDX-License-Identifier: GPL-2.0
#include "cmd/run.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "collect/privilege.h"
#include "util/base.h"
#include "util/stall.h"

/* For this long after a signal, another is taken for its echo: sudo and timeout send two. */
#define ECHO_NS (200 * NS_PER_MS)

int run_watch_signals(bool with_child)
{
	sigset_t signals = stop_signals();
	int fd = stall_init();

	if (with_child)
		sigaddset(&signals, SIGCHLD);
	if (!fd && (fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)) < 0)
		fd = -errno;
	if (fd < 0)
		return log_fail(-EIO, "cannot watch for signals: %s", strerror(-fd));
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return fd;
}

int run_open(struct run *run, const struct config *config)
{
	int err;

	*run = (struct run){ .config = config, .input_fd = -1, .signal_fd = -1 };
	err = sink_open(&run->sink, config->output);
	run->sink.has_heading = config->format == FORMAT_CSV;
	return err ?: feed_open(&run->feed, config);
}

/* Only a run that is otherwise silent needs one, and only in the foreground. */
static bool wants_notice(const struct run *run)
{
	const struct config *config = run->config;
	bool streams = config->interval_ns || config->subcommand == CMD_TIMEHIST;

	return config->subcommand != CMD_TOP && (!streams || sink_is_file(&run->sink)) &&
	       tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* The command shares the terminal, so this is said once and takes the countdown's place. */
static void announce_command(const struct run *run)
{
	if (wants_notice(run))
		fprintf(stderr, "Tracing while %s runs.\n", run->config->command[0]);
}

static unsigned int privileges_to_keep(const struct run *run)
{
	/* top saves files, and loads the tracer again when a key turns a class on. */
	unsigned int keep = run->config->subcommand == CMD_TOP ? KEEP_FILES | KEEP_TRACING : 0;

	return keep | (sink_is_file(&run->sink) ? KEEP_FILES : 0) |
	       (run->config->command ? KEEP_SIGNALS : 0);
}

int run_start(struct run *run)
{
	const struct config *config = run->config;
	int err;

	run->signal_fd = run_watch_signals(config->command);
	if (run->signal_fd < 0)
		return run->signal_fd;
	feed_stop_on(run->feed, run->signal_fd);
	err = feed_start(run->feed);
	if (err || config->input)
		return err;
	run->start_ns = clock_ns(CLOCK_MONOTONIC);
	if (config->command) {
		announce_command(run);
		err = command_start(&run->command, config->command);
	}
	return err ?: privilege_drop(privileges_to_keep(run));
}

static void erase_notice(struct run *run)
{
	if (run->notice_width)
		fprintf(stderr, "\r%*s\r", run->notice_width, "");
	run->notice_width = 0;
}

static void show_notice(struct run *run, uint64_t now_ns)
{
	uint64_t duration_ns = run->config->duration_ns, gone_ns = now_ns - run->start_ns;
	uint64_t left_s = (duration_ns - MIN(duration_ns, gone_ns) + NS_PER_S - 1) / NS_PER_S;
	uint64_t seconds = duration_ns ? left_s : gone_ns / NS_PER_S;

	if ((run->notice_width && seconds == run->notice_s) || run->config->command ||
	    !wants_notice(run))
		return;
	erase_notice(run);
	run->notice_s = seconds;
	run->notice_width = fprintf(stderr, "Tracing, %" PRIu64 " s %s. Ctrl-C ends it.", seconds,
				    duration_ns ? "left" : "so far") +
			    (int)strlen("^C");
}

/* Whether a signal has ended the run. */
static bool take_signals(struct run *run)
{
	struct signalfd_siginfo info;
	bool over = false;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			over |= command_reap(&run->command);
			continue;
		}
		stall_note_stop();
		/* What the terminal sends, it sends to the command too. */
		if (info.ssi_code != SI_KERNEL)
			command_signal(&run->command, (int)info.ssi_signo);
		run->interrupted_ns = run->interrupted_ns ?: clock_ns(CLOCK_MONOTONIC);
		over = true;
	}
	return over;
}

enum run_event run_wait(struct run *run, uint64_t until_ns)
{
	uint64_t end_ns =
		run->config->duration_ns ? run->start_ns + run->config->duration_ns : UINT64_MAX;
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	uint64_t wait_ns = MAX(now_ns, MIN(until_ns, end_ns)) - now_ns;
	struct timespec timeout = { (time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S) };
	struct pollfd fds[] = {
		{ .fd = run->signal_fd, .events = POLLIN },
		{ .fd = feed_fd(run->feed), .events = POLLIN },
		{ .fd = sink_fd(&run->sink) }, /* for POLLERR: no reader */
		{ .fd = run->input_fd, .events = POLLIN },
	};

	show_notice(run, now_ns);
	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) < 0 && errno != EINTR) {
		erase_notice(run);
		run->error = log_fail(-EIO, "cannot wait for events: %s", strerror(errno));
		return RUN_OVER;
	}
	if (fds[1].revents)
		feed_service(run->feed);
	now_ns = clock_ns(CLOCK_MONOTONIC);
	if ((fds[0].revents && take_signals(run)) || fds[2].revents || now_ns >= end_ns) {
		erase_notice(run);
		return RUN_OVER;
	}
	return now_ns >= until_ns ? RUN_DUE : RUN_SERVED;
}

/* It is given all the time that it needs to tidy up, unless the user asks again. */
static void end_command(struct run *run)
{
	if (!run->interrupted_ns)
		command_signal(&run->command, SIGTERM);
	while (run->command.pid) {
		if (poll(&(struct pollfd){ .fd = run->signal_fd, .events = POLLIN }, 1, -1) < 0 &&
		    errno != EINTR)
			break;
		if (take_signals(run) && run->interrupted_ns &&
		    clock_ns(CLOCK_MONOTONIC) > run->interrupted_ns + ECHO_NS)
			break;
	}
}

int run_close(struct run *run, int result)
{
	int status = run->interrupted_ns ? 0 : run->command.status;

	erase_notice(run);
	feed_close(run->feed);
	sink_close(&run->sink);
	end_command(run);
	if (run->signal_fd >= 0)
		close(run->signal_fd);
	return status ?: result ?: run->error;
}
