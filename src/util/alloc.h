/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that never returns a failure. */
#pragma once

#include <stddef.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Says so, and exits with status 1. Before that it calls what was given to on_out_of_memory(). */
_Noreturn void out_of_memory(void);
void on_out_of_memory(void (*tidy)(void));

/* uthash would exit with 255, and say nothing. */
#undef uthash_fatal
#define uthash_fatal(message) out_of_memory()

/* Calls out_of_memory() unless this much can be allocated. */
void require_memory(size_t size);

/* These call it too, and so never fail. xcalloc() zeroes, and xstrdup(NULL) is NULL. */
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
PRINTF_LIKE(1) char *xasprintf(const char *format, ...);

/* Makes room for element number count of an array that only ever grows this way. */
void *array_grow(void *array, size_t count, size_t size);

/* Appends an element to such an array, and gives its address. */
#define APPEND(array, count) \
	((array) = array_grow(array, count, sizeof(*(array))), &(array)[(count)++])
