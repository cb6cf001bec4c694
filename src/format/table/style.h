/* SPDX-License-Identifier: GPL-2.0 */
/* Colours, padding and wrapping: what all the text for terminals shares. */
#pragma once

#include "format/output.h"
#include "util/buffer.h"

/* Select Graphic Rendition codes that suit light and dark backgrounds alike. */
#define PLAIN ""
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define ALARM "\033[1;31m"
#define RESET "\033[0m"

#define STACK_INDENT 4

const char *class_color(enum work_class class);

/* Adds printable text in a style, if colour is on, and padded: on its left if width is positive. */
void table_put(struct buffer *line, bool color, const char *style, const char *text, int width);

/* Prints a paragraph, made printable and wrapped to the output's width. */
PRINTF_LIKE(4)
void table_print_text(const struct output *output, const char *style, int indent,
		      const char *format, ...);

/* Prints a stack under the line that it belongs to, unless it is NULL or empty. */
void table_print_stack(const struct output *output, const char *stack);

/* Says what a late timer interrupt can mean, if one came late. */
void table_print_late_timer(const struct output *output, const struct interval *interval);

/* Prints what was lost, or that nothing was. */
void table_print_losses(const struct output *output, const char *prefix,
			const struct interval *interval);
