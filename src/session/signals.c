// SPDX-License-Identifier: GPL-2.0
#include "session/signals.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "util/base.h"
#include "util/stall.h"

static int fail(int err)
{
	return log_fail(-EIO, "cannot watch for signals: %s", strerror(-err));
}

int signals_watch(bool with_child)
{
	sigset_t signals = stop_signals();
	int err = stall_init();
	int fd;

	if (err)
		return fail(err);
	if (with_child)
		sigaddset(&signals, SIGCHLD);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		return fail(-errno);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return fd;
}

bool signals_read(int fd, struct signalfd_siginfo *info)
{
	if (read(fd, info, sizeof(*info)) != sizeof(*info))
		return false;
	if (info->ssi_signo != SIGCHLD)
		stall_note_stop();
	return true;
}
