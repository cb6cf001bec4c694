/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of a report for people. */
#pragma once

#include "output/output.h"
#include "util/buffer.h"

/* Select Graphic Rendition codes that suit light and dark backgrounds alike. */
#define PLAIN ""
#define BOLD "\033[1m"
#define DIM "\033[2m"
#define ALARM "\033[1;31m"

#define STACK_INDENT 4

const char *class_color(enum work_class class);

/* Adds printable text in a style, if colour is on, and padded: on its left if width is positive. */
void table_put(struct buffer *line, bool color, const char *style, const char *text, int width);

/* Prints a raw sentence, wrapped to the output's width, and frees it. */
void table_print_sentence(const struct output *output, const char *style, int indent, char *raw);

void table_print_summary(const struct output *output, const struct view *view);
void table_print_histograms(const struct output *output, const struct view *view);
void table_print_closing(const struct output *output, const struct view *view);
