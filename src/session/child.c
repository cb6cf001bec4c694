// SPDX-License-Identifier: GPL-2.0
#include "session/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/log.h"

#define SIGNAL_STATUS 128

/* Runs in the child. If the command cannot be started, the errno value goes down the pipe. */
static _Noreturn void execute(char **argv, int error_fd)
{
	sigset_t none;

	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], argv);
	_exit(write(error_fd, &errno, sizeof(errno)) < 0);
}

/*
 * Gives the child's pid, or a negative errno value. posix_spawn() will not do: its child shares our
 * memory, which Linux up to 6.1 refuses when the child is to enter a new time namespace.
 */
static pid_t spawn(char **argv)
{
	int errors[2], err;
	pid_t pid;

	if (pipe2(errors, O_CLOEXEC))
		return -errno;
	pid = fork();
	if (!pid)
		execute(argv, errors[1]);
	err = pid < 0 ? errno : 0;
	close(errors[1]);
	if (!err && TEMP_FAILURE_RETRY(read(errors[0], &err, sizeof(err))) > 0)
		waitpid(pid, NULL, 0);
	close(errors[0]);
	return err ? -err : pid;
}

int child_start(struct child *child, char **argv)
{
	pid_t pid;

	/* If our parent left this ignored, the kernel would throw the status away. */
	signal(SIGCHLD, SIG_DFL);
	pid = spawn(argv);
	if (pid < 0)
		return log_fail(-ENOEXEC, "cannot run %s: %s", argv[0], strerror(-pid));
	*child = (struct child){ .pid = pid };
	return 0;
}

bool child_reap(struct child *child)
{
	int status;

	if (!child->pid || waitpid(child->pid, &status, WNOHANG) <= 0)
		return false;
	child->pid = 0;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
	return true;
}

void child_signal(const struct child *child, int signal)
{
	if (child->pid)
		kill(child->pid, signal);
}
