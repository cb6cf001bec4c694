/* SPDX-License-Identifier: GPL-2.0 */
/* Messages for the user. All go to standard error, which keeps standard output for the report. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void log_set_verbose(bool verbose);
bool log_is_verbose(void);

/* Sends messages to a sink instead, for as long as the screen is in use. NULL undoes it. */
void log_divert(void (*sink)(const char *message, void *context), void *context);

/* Prints "kworkbpf: MESSAGE" as printable text, and returns err: a failure is one statement. */
PRINTF_LIKE(2) int log_fail(int err, const char *format, ...);

/* The same, for something worth knowing that does not stop the run. */
PRINTF_LIKE(1) void log_note(const char *format, ...);
