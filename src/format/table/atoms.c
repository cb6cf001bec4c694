// SPDX-License-Identifier: GPL-2.0
#include "format/table/atoms.h"

#include <stdlib.h>

#include "format/table/explanation.h"
#include "format/table/style.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/units.h"

/*
 * TIGHT has no room for the holder, and FOLDED none for the task and the source either. They go on
 * lines of their own.
 */
enum size {
	WIDE,
	NARROW,
	TIGHT,
	FOLDED,
	NR_SIZES,
};

enum atom_column {
	START,
	END,
	CPU,
	NAME,
	RUN,
	DELAY,
	CPU_TIME,
	TASK,
	SOURCE,
	HOLDER,
	NR_ATOM_COLUMNS,
};

/* The first six are perf's. A negative width aligns to the left, and zero leaves a column out. */
/* clang-format off */
static const struct {
	const char *headings[2];
	int widths[NR_SIZES];
} columns[NR_ATOM_COLUMNS] = {
	[START]	   = { { "Runtime start", "" },		  {  15,  15,  15,  15 } },
	[END]	   = { { "Runtime end", "" },		  {  15,   0,   0,   0 } },
	[CPU]	   = { { "Cpu", "" },			  {  -6,  -6,  -6,  -6 } },
	[NAME]	   = { { "Kwork name", "(TYPE)NAME:NUM" }, { -32, -26, -26, -28 } },
	[RUN]	   = { { "Runtime", "(msec)" },		  {  10,   8,   8,   8 } },
	[DELAY]	   = { { "Delaytime", "(msec)" },	  {  10,   9,   9,   9 } },
	[CPU_TIME] = { { "CPU time", "(msec)" },	  {  10,   8,   8,   8 } },
	[TASK]	   = { { "Task", "" },			  { -23, -20, -20,   0 } },
	[SOURCE]   = { { "Source", "" },		  { -23, -20, -20,   0 } },
	[HOLDER]   = { { "Behind", "" },		  { -23, -20,   0,   0 } },
};
/* clang-format on */

struct printer {
	const struct output *output;
	enum size size;
	struct buffer *line;
};

static int gap_of(enum size size)
{
	return size == WIDE ? COLUMN_GAP : 1;
}

static int offset_of(enum atom_column column, enum size size)
{
	int offset = 0;

	for (enum atom_column i = 0; i < column; i++)
		if (columns[i].widths[size])
			offset += abs(columns[i].widths[size]) + gap_of(size);
	return offset;
}

static bool fits(enum size size, int room)
{
	return room == ANY_WIDTH || offset_of(NR_ATOM_COLUMNS, size) - gap_of(size) <= room;
}

/* A program that reads a pipe expects one line for each atom, so a pipe gets every column. */
static enum size size_for(const struct output *output)
{
	if (fits(WIDE, output->width))
		return WIDE;
	if (fits(NARROW, output->width) || !output->on_terminal)
		return NARROW;
	return fits(TIGHT, output->width) ? TIGHT : FOLDED;
}

static void put_cell(const struct printer *printer, enum atom_column column, const char *style,
		     const char *text)
{
	int width = columns[column].widths[printer->size];
	char *cut = NULL;

	if (!width)
		return;
	if (width < 0 && printer->output->on_terminal &&
	    (printer->size != WIDE || column != HOLDER))
		text = cut = text_cut(text, -width);
	table_put(printer->line, printer->output->color, style, text, width);
	buffer_pad(printer->line, gap_of(printer->size));
	free(cut);
}

void table_atoms_begin(const struct output *output)
{
	static const char rule[] = "--------------------------------";
	struct buffer line = { 0 };
	struct printer printer = { output, size_for(output), &line };

	for (size_t row = 0; row < ARRAY_SIZE(columns[0].headings); row++) {
		for (int i = 0; i < NR_ATOM_COLUMNS; i++)
			put_cell(&printer, i, BOLD, columns[i].headings[row]);
		buffer_write_line(&line, output->file);
	}
	for (int i = 0; i < NR_ATOM_COLUMNS; i++)
		put_cell(&printer, i, DIM,
			 rule + strlen(rule) - abs(columns[i].widths[printer.size]));
	buffer_write_line(&line, output->file);
	free(line.data);
}

static const char *format_ms(char *buffer, uint64_t ns)
{
	return ns == UNKNOWN_NS ? "-" : format_fixed(buffer, (ns + NS_PER_US / 2) / NS_PER_US, 3);
}

static void put_text(const struct printer *printer, enum atom_column column, const char *raw)
{
	char *text = raw && !text_is_plain(raw) ? text_printable(raw) : NULL;

	put_cell(printer, column, PLAIN, text ?: raw ?: "-");
	free(text);
}

/* "postgres:811", or with its stack "postgres:811 in xfs_iflush <- xfs_file_fsync"; or NULL. */
static char *describe_behind(const struct work *holder, bool with_stack)
{
	char *text = describe_holder(holder);
	char *stack = with_stack ? describe_holder_stack(holder) : NULL;

	if (stack)
		text_append(&text, "%sin %s", text ? " " : "", stack);
	free(stack);
	return text;
}

/* A stack is too long for a cell, but in a pipe only -g may add lines. */
static bool holder_goes_below(const struct printer *printer, const struct work *holder)
{
	const struct output *output = printer->output;

	return holder &&
	       (!columns[HOLDER].widths[printer->size] ||
		(holder->blame.source_stack && (output->on_terminal || output->options.stacks)));
}

static void print_holder(const struct printer *printer, const struct work *holder)
{
	char *text = describe_behind(holder, true);

	table_print_text(printer->output, DIM, STACK_INDENT, "behind %s", text ?: "-");
	free(text);
}

static char *format_local(char *buffer, const char *format, uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_S);
	struct tm date;

	strftime(buffer, NUMBER_LEN, format, localtime_r(&seconds, &date));
	return buffer;
}

/* An instant of this atom, on the monotonic clock or else, with --date, as the time of day. */
static const char *format_time(char *buffer, const struct output *output, const struct atom *atom,
			       uint64_t ns)
{
	uint64_t unix_ns = atom->start_unix_ns / NS_PER_US * NS_PER_US +
			   (ns / NS_PER_US - atom->start_ns / NS_PER_US) * NS_PER_US;

	if (ns == UNKNOWN_NS || (output->options.dates && !atom->start_unix_ns))
		return "-";
	if (!output->options.dates)
		return format_instant(buffer, ns);
	return append_microseconds(format_local(buffer, "%T", unix_ns), unix_ns, "");
}

/* A run may last for days, so each day's first line is headed by the date. */
static void print_new_day(const struct output *output, uint64_t unix_ns)
{
	const char *day = format_local(NUMBER_BUFFER, "%F %Z", unix_ns);

	if (strcmp(day, format_local(NUMBER_BUFFER, "%F %Z", output->last_unix_ns)) != 0)
		table_print_text(output, DIM, 0, "%s", day);
}

void table_atom(const struct output *output, struct buffer *line, const struct atom *atom,
		const char *name)
{
	struct printer printer = { output, size_for(output), line };
	uint64_t end_ns = atom_end_ns(atom);
	char *task = describe_task(&atom->task), *source = describe_source(&atom->source);
	bool below = atom->explanation.profile || holder_goes_below(&printer, atom->holder);
	char *holder = describe_behind(atom->holder, !below);
	char number[NUMBER_LEN];

	if (output->options.dates && atom->start_unix_ns)
		print_new_day(output, atom->start_unix_ns);
	put_cell(&printer, START, PLAIN, format_time(number, output, atom, atom->start_ns));
	put_cell(&printer, END, PLAIN, format_time(number, output, atom, end_ns));
	/* "[0003]" without printf(): 10000 pads with zeros, and the bracket replaces its 1. */
	format_fixed(number, 10000 + atom->cpu, 0);
	number[0] = '[';
	memcpy(number + strlen("[0000"), "]", sizeof("]"));
	put_cell(&printer, CPU, PLAIN, number);
	put_cell(&printer, NAME, class_color(atom->work->class), name);
	put_cell(&printer, RUN, PLAIN, format_ms(number, atom->run_ns));
	put_cell(&printer, DELAY, PLAIN, format_ms(number, atom->delay_ns));
	put_cell(&printer, CPU_TIME, PLAIN, format_ms(number, atom->cpu_ns));
	put_text(&printer, TASK, task);
	put_text(&printer, SOURCE, source);
	put_text(&printer, HOLDER, holder);
	buffer_write_line(line, output->file);
	if (printer.size == FOLDED)
		table_print_text(output, DIM, offset_of(NAME, FOLDED), "task %s%s%s", task ?: "-",
				 source ? ", source " : "", source ?: "");
	free(task);
	free(source);
	free(holder);
	if (output->options.stacks)
		table_print_stack(output, atom->source_stack);
	if (atom->explanation.profile)
		table_print_explanation(output, atom);
	else if (below)
		print_holder(&printer, atom->holder);
}

void table_atoms_end(const struct output *output, const struct interval *run)
{
	fputc('\n', output->file);
	table_print_late_timer(output, run);
	table_print_losses(output, "", run);
}
