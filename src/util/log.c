// SPDX-License-Identifier: GPL-2.0
#include "util/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static bool is_verbose;
static void (*diversion)(const char *message, void *context);
static void *diversion_context;

void log_set_verbose(bool verbose)
{
	is_verbose = verbose;
}

bool log_is_verbose(void)
{
	return is_verbose;
}

void log_divert(void (*handler)(const char *message, void *context), void *context)
{
	diversion = handler;
	diversion_context = context;
}

/* Messages quote arguments and files, so every control character but newline is escaped. */
static void print(char *message)
{
	for (const char *prefix = "kworkbpf: "; message; prefix = "") {
		char *line = text_printable(strsep(&message, "\n"));

		fprintf(stderr, "%s%s\n", prefix, line);
		free(line);
	}
}

static void say(const char *format, va_list args)
{
	char message[2048];

	vsnprintf(message, sizeof(message), format, args);
	if (diversion)
		diversion(message, diversion_context);
	else
		print(message);
}

int log_fail(int err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
	return err;
}

void log_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(format, args);
	va_end(args);
}
