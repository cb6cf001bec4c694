/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the signals that end a session into events for poll(). */
#pragma once

#include <stdbool.h>
#include <sys/signalfd.h>

/*
 * Blocks stop_signals(), and SIGCHLD too if with_child is set. Returns a descriptor that is
 * readable while one of them is pending, or reports its own failure and returns a negative errno.
 */
int signals_watch(bool with_child);

/* Reads the next pending signal. Returns false if there is none. */
bool signals_read(int fd, struct signalfd_siginfo *info);
