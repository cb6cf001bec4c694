/* SPDX-License-Identifier: GPL-2.0 */
/* Names are other people's bytes. These keep them text. Every result is the caller's to free. */
#pragma once

#include <stdbool.h>

/* Printable in this locale: anything else, escape codes included, is spelled \xNN. */
char *text_printable(const char *raw);

/* Valid UTF-8 in any locale, for files: only bytes that are not are spelled \xNN. */
char *text_utf8(const char *raw);

/* Whether it is printable ASCII throughout, so that neither of those would change it. */
bool text_is_plain(const char *raw);

/* The terminal cells that printable text takes. */
int text_width(const char *text);

/* Printable text in at most this many cells, ending in a mark if it was cut. */
char *text_cut(const char *text, int width);

/* Whether the locale can show lines and blocks. */
bool text_has_unicode(void);
