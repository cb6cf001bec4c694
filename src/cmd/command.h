/* SPDX-License-Identifier: GPL-2.0 */
/* The command after "--". */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one is no command, and the calls after the first do nothing with it. */
struct command {
	pid_t pid;  /* 0 once it has ended */
	int status; /* as a shell would give it */
};

/* It gets no blocked or ignored signal of ours. Reports its own failure. */
int command_start(struct command *command, char **argv);

/* Whether it has just been found to have ended. Call it on SIGCHLD. */
bool command_reap(struct command *command);

void command_signal(const struct command *command, int signal);
