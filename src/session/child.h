/* SPDX-License-Identifier: GPL-2.0 */
/* The child process that runs the COMMAND after "--". */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one means that there is no child; child_reap() and child_signal() then do nothing. */
struct child {
	pid_t pid;  /* 0 once it has ended */
	int status; /* as a shell would give it */
};

/* The child inherits none of the signals that we block or ignore. Reports its own failure. */
int child_start(struct child *child, char **argv);

/* Call on SIGCHLD. Returns true if this call found that the child has exited. */
bool child_reap(struct child *child);

void child_signal(const struct child *child, int signal);
