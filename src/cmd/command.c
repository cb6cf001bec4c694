// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/log.h"

#define SIGNAL_STATUS 128

int command_start(struct command *command, char **argv)
{
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid;
	int err;

	/* If our parent left this ignored, the kernel would throw the status away. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	err = posix_spawnp(&pid, argv[0], NULL, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (err)
		return log_fail(-ENOEXEC, "cannot run %s: %s", argv[0], strerror(err));
	*command = (struct command){ .pid = pid };
	return 0;
}

bool command_reap(struct command *command)
{
	int status;

	if (!command->pid || waitpid(command->pid, &status, WNOHANG) <= 0)
		return false;
	command->pid = 0;
	command->status =
		WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
	return true;
}

void command_signal(const struct command *command, int signal)
{
	if (command->pid)
		kill(command->pid, signal);
}
