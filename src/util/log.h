/* SPDX-License-Identifier: GPL-2.0 */
/* Messages for the user. All go to standard error, which keeps standard output for the report. */
#pragma once

#include <stdbool.h>

#include "util/alloc.h"

void log_set_verbose(bool verbose);
bool log_is_verbose(void);

/* Passes messages to a handler instead of printing them. NULL prints them again. */
void log_divert(void (*handler)(const char *message, void *context), void *context);

/* Prints "kworkbpf: MESSAGE" as printable text, and returns err for the caller to pass on. */
PRINTF_LIKE(2) int log_fail(int err, const char *format, ...);

/* The same, for something worth knowing that does not stop the run. */
PRINTF_LIKE(1) void log_note(const char *format, ...);
