/* SPDX-License-Identifier: GPL-2.0 */
/* Names are other people's bytes. These keep them text. New text is the caller's to free. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "util/log.h"

#define SPACES " \t\r\n"

/* Printable in this locale: anything else, escape codes included, is spelled \xNN. */
char *text_printable(const char *raw);

/* Valid UTF-8 in any locale, for files: only bytes that are not are spelled \xNN. */
char *text_utf8(const char *raw);

/* The same, with control characters spelled out too. */
char *text_visible(const char *raw);

/* Whether it is printable ASCII throughout, so that none of those would change it. */
bool text_is_plain(const char *raw);

/* The terminal cells that printable text takes. */
int text_width(const char *text);

/* Printable text in at most this many cells, ending in a mark if it was cut. */
char *text_cut(const char *text, int width);

/* Whether the locale can show lines and blocks. */
bool text_has_unicode(void);

/* Makes *text, which may be NULL, longer. */
PRINTF_LIKE(2) void text_append(char **text, const char *format, ...);

/* Writes printable text and a newline, broken at spaces. The cursor is already at the indent. */
void text_wrap(FILE *file, const char *text, int indent, int width);

/* Cuts the spaces off its end, and gives where it begins without those at its start. */
char *text_trim(char *text);

/* Whether two keywords differ only in letter case, and in which of "-", "_" and "." they use. */
bool text_same_word(const char *a, const char *b);

/* Turns a keyword's dashes and dots into underscores, in place, as machine formats spell it. */
char *text_to_key(char *word);
