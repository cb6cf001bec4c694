/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Escaping, measuring and wrapping of text. Names of tasks, devices and cgroups can hold any bytes,
 * so they must be escaped before output. The caller frees every new string.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "util/alloc.h"

#define SPACES " \t\r\n"

/* Printable in this locale: anything else, escape codes included, is spelled \xNN. */
char *text_printable(const char *raw);

/* Valid UTF-8 in any locale, for files: only invalid bytes are written as \xNN. */
char *text_utf8(const char *raw);

/* The same, with control characters spelled out too. */
char *text_visible(const char *raw);

/* Whether it is all printable ASCII, which none of the functions above would change. */
bool text_is_plain(const char *raw);

/* The terminal cells that printable text takes. */
int text_width(const char *text);

/* Printable text in at most this many cells, ending in a mark if it was cut. */
char *text_cut(const char *text, int width);

/* The same, but it keeps the end. */
char *text_cut_left(const char *text, int width);

/* Whether the locale can show lines and blocks. */
bool text_has_unicode(void);

/* Appends to *text, which may be NULL, and reallocates it. */
PRINTF_LIKE(2) void text_append(char **text, const char *format, ...);

/* Writes printable text and a newline, broken at spaces. The cursor is already at the indent. */
void text_wrap(FILE *file, const char *text, int indent, int width);

/* Removes trailing spaces in place, and returns a pointer past the leading ones. */
char *text_trim(char *text);

/* Whether two keywords differ only in letter case, and in which of "-", "_" and "." they use. */
bool text_same_word(const char *a, const char *b);

/* Turns a keyword's dashes and dots into underscores, in place, as machine formats spell it. */
char *text_to_key(char *word);
