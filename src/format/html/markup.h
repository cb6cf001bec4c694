/* SPDX-License-Identifier: GPL-2.0 */
/* What the sections of the page share. */
#pragma once

#include <stdio.h>

#include "model/row.h"

/* A file's text as a string. The Makefile names the files as prerequisites. */
#define EMBED(name, path)                                                                 \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" \
		".incbin \"" path "\"\n.byte 0\n.popsection");                            \
	extern const char(name)[]

/* Writes users' text, as an element's content or a quoted attribute. */
void html_text(FILE *out, const char *raw);

/* The same, with "-" for NULL. */
void html_text_and_free(FILE *out, char *raw);

/* A row's name and, in a lighter tone, its class and all else that tells it from the others. */
void html_row_name(FILE *out, const struct row *row, unsigned int by);

/* Whether a work is drawn in the charts, whose sums must count no time twice. */
bool html_is_charted(const struct work *work, unsigned int classes);
