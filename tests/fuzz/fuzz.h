/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers share. Each defines LLVMFuzzerTestOneInput(), and asserts what must hold. */
#pragma once

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"

#define MAX_ARGUMENTS 32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input up to any NUL. Free it. */
static inline char *input_text(const uint8_t *data, size_t size)
{
	return memcpy(xcalloc(size + 1, 1), data, size);
}

/* Appends the words of some text, which it cuts up, and gives the new count. */
static inline int add_arguments(char *argv[MAX_ARGUMENTS], int argc, char *text)
{
	while (text && argc < MAX_ARGUMENTS - 1)
		argv[argc++] = strsep(&text, " ");
	argv[argc] = NULL;
	return argc;
}
