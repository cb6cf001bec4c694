/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a blocked write from outlasting a request to stop. A session blocks SIGINT, SIGTERM and
 * SIGHUP and reads them between writes, so it would never see one while writing to a terminal that
 * is stopped with Ctrl-S, or to a pipe that nobody reads. Such writes are therefore timed. If one
 * has been blocked for a second and a stop was requested, a terminal's output is restarted, as
 * Ctrl-C would do. If that does not help, or it is no terminal, the output is discarded.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Call before blocking the stop signals. Returns a negative errno if it fails. */
int stall_init(void);

/* Call when a stop signal has been read, as it is then no longer pending. */
void stall_note_stop(void);

/*
 * Put these around library calls that write to fd. stall_end() returns true if it gave up, and the
 * descriptor then refers to /dev/null.
 */
void stall_begin(int fd);
bool stall_end(void);

/* Writes all the bytes in that way. Returns a negative errno, which is -ECANCELED if it gave up. */
int stall_write(int fd, const char *bytes, size_t length);

/* Makes everything that is printed on stderr, by libraries too, go through stall_write(). */
void stall_guard_stderr(void);
