// SPDX-License-Identifier: GPL-2.0
#include "util/stall.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/time.h>
#include <termios.h>
#include <unistd.h>

#include "util/base.h"

#define STALL_S 1

static int null_fd = -1;
static volatile sig_atomic_t stop_was_read, watched_fd, tried_restart, gave_up;
static struct sigaction old_action;
static struct itimerval old_timer;

int stall_init(void)
{
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarm, NULL);
	if (null_fd < 0)
		null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	return null_fd < 0 ? -errno : 0;
}

void stall_note_stop(void)
{
	stop_was_read = true;
}

static bool stop_is_requested(void)
{
	sigset_t pending, stops = stop_signals();

	sigpending(&pending);
	sigandset(&pending, &pending, &stops);
	return stop_was_read || !sigisemptyset(&pending);
}

/* TCOON undoes only TCOOFF, so it takes both to undo Ctrl-S. They fail if it is no terminal. */
static bool restart_terminal(int fd)
{
	return !tcflow(fd, TCOOFF) && !tcflow(fd, TCOON);
}

/* The kernel restarts the interrupted write afterwards, on whatever the descriptor then is. */
static void on_alarm(UNUSED int number)
{
	int saved_errno = errno;

	if (stop_is_requested()) {
		if (tried_restart || !restart_terminal(watched_fd))
			gave_up = dup2(null_fd, watched_fd) >= 0;
		tried_restart = true;
	}
	errno = saved_errno;
}

void stall_begin(int fd)
{
	static const struct itimerval timer = { { STALL_S, 0 }, { STALL_S, 0 } };
	struct sigaction action = { .sa_handler = on_alarm, .sa_flags = SA_RESTART };

	watched_fd = fd;
	tried_restart = gave_up = false;
	/* Otherwise tcflow() would suspend a job that is in the background. */
	sigaddset(&action.sa_mask, SIGTTOU);
	sigaction(SIGALRM, &action, &old_action);
	setitimer(ITIMER_REAL, &timer, &old_timer);
}

bool stall_end(void)
{
	setitimer(ITIMER_REAL, &old_timer, NULL);
	sigaction(SIGALRM, &old_action, NULL);
	return gave_up;
}

/* One write(), which waits for room even if the descriptor was inherited as non-blocking. */
static ssize_t write_some(int fd, const char *bytes, size_t length)
{
	ssize_t written;

	while ((written = write(fd, bytes, length)) < 0 && (errno == EAGAIN || errno == EINTR))
		poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
	return written < 0 ? -errno : written;
}

int stall_write(int fd, const char *bytes, size_t length)
{
	/* Each small piece is timed anew, so that a slow reader does not count as stalled. */
	for (size_t done = 0; done < length;) {
		ssize_t written;

		stall_begin(fd);
		written = write_some(fd, bytes + done, MIN(length - done, PIPE_BUF));
		if (stall_end())
			return -ECANCELED;
		if (written < 0)
			return (int)written;
		done += written;
	}
	return 0;
}

static ssize_t write_stderr(UNUSED void *cookie, const char *bytes, size_t length)
{
	return stall_write(STDERR_FILENO, bytes, length) ? 0 : (ssize_t)length;
}

void stall_guard_stderr(void)
{
	FILE *guarded = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = write_stderr });

	if (!guarded)
		return;
	setvbuf(guarded, NULL, _IONBF, 0);
	stderr = guarded;
}
