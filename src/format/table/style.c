// SPDX-License-Identifier: GPL-2.0
#include "format/table/style.h"

#include <stdarg.h>
#include <stdlib.h>

#include "util/text.h"
#include "view/describe.h"
#include "view/pauses.h"

/* Classes get these in turn. Yellow and blue are hard to read on one background or the other. */
const char *class_color(enum work_class class)
{
	static const char *const colors[] = { "\033[31m", "\033[36m", "\033[32m", "\033[35m" };

	/*
	 * Threads are in the default report, and their turn would give them the colour of softirqs.
	 */
	return colors[(class == CLASS_THREAD ? CLASS_IRQ_THREAD : class) % ARRAY_SIZE(colors)];
}

void table_put(struct buffer *line, bool color, const char *style, const char *text, int width)
{
	int spaces = abs(width) - text_width(text);

	color = color && *style && *text;
	if (width > 0)
		buffer_pad(line, spaces);
	if (color)
		buffer_put(line, style);
	buffer_put(line, text);
	if (color)
		buffer_put(line, RESET);
	if (width < 0)
		buffer_pad(line, spaces);
}

void table_print_text(const struct output *output, const char *style, int indent,
		      const char *format, ...)
{
	bool color = output->color && *style;
	char *raw, *text;
	va_list args;

	va_start(args, format);
	if (vasprintf(&raw, format, args) < 0)
		out_of_memory();
	va_end(args);
	text = text_printable(raw);
	fprintf(output->file, "%*s%s", indent, "", color ? style : "");
	text_wrap(output->file, text, indent, output->width);
	fputs(color ? RESET : "", output->file);
	free(text);
	free(raw);
}

void table_print_stack(const struct output *output, const char *stack)
{
	char *text = describe_stack(stack);

	if (text)
		table_print_text(output, DIM, STACK_INDENT, "%s", text);
	free(text);
}

void table_print_late_timer(const struct output *output, const struct interval *interval)
{
	char *text = describe_late_timer(interval);

	if (text)
		table_print_text(output, PLAIN, 0, "%s", text);
	free(text);
}

void table_print_losses(const struct output *output, const char *prefix,
			const struct interval *interval)
{
	char *text = describe_losses(interval);

	table_print_text(output, interval_is_complete(interval) ? PLAIN : ALARM, 0, "%s%s", prefix,
			 text);
	free(text);
}
