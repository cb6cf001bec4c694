// SPDX-License-Identifier: GPL-2.0
#include "util/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void (*tidy_up)(void);

void on_out_of_memory(void (*tidy)(void))
{
	tidy_up = tidy;
}

void out_of_memory(void)
{
	if (tidy_up)
		tidy_up();
	fputs("kworkbpf: out of memory\n", stderr); /* log_note() would allocate */
	exit(EXIT_FAILURE);
}

static void *must(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void require_memory(size_t size)
{
	/* Without volatile, a compiler may drop the pair of calls. */
	void *volatile trial = malloc(size);

	free(must(trial));
}

void *xcalloc(size_t count, size_t size)
{
	return must(calloc(MAX(count, 1), size));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return must(reallocarray(old, MAX(count, 1), size));
}

char *xstrdup(const char *text)
{
	return text ? must(strdup(text)) : NULL;
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return must(text);
}

void *array_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	return powerof2(count) ? xreallocarray(array, 2 * count, size) : array;
}
