// SPDX-License-Identifier: GPL-2.0
#include "output/atoms.h"

#include <stdlib.h>

#include "output/csv.h"
#include "output/json.h"
#include "output/table.h"
#include "util/text.h"
#include "view/filter.h"
#include "view/label.h"
#include "view/units.h"

#define CACHED_WORKS 1021

/* FOLDED has no room for the task and the source, which go on a line of their own. */
enum size {
	WIDE,
	NARROW,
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
	NR_ATOM_COLUMNS,
};

/* The first six are perf's. A negative width is set to the left, and zero leaves a column out. */
/* clang-format off */
static const struct {
	const char *headings[2];
	int widths[NR_SIZES];
} columns[NR_ATOM_COLUMNS] = {
	[START]	   = { { "Runtime start", "" },		  {  15,  15,  14 } },
	[END]	   = { { "Runtime end", "" },		  {  15,   0,   0 } },
	[CPU]	   = { { "Cpu", "" },			  {  -6,  -6,  -6 } },
	[NAME]	   = { { "Kwork name", "(TYPE)NAME:NUM" }, { -32, -26, -28 } },
	[RUN]	   = { { "Runtime", "(msec)" },		  {  10,   8,   8 } },
	[DELAY]	   = { { "Delaytime", "(msec)" },	  {  10,   9,   9 } },
	[CPU_TIME] = { { "CPU time", "(msec)" },	  {  10,   8,   8 } },
	[TASK]	   = { { "Task", "" },			  { -23, -20,   0 } },
	[SOURCE]   = { { "Source", "" },		  { -23, -20,   0 } },
};
/* clang-format on */

/* Globs and labels are slow, and a few works make most of the lines. */
struct cached_work {
	const struct work *work;
	char *label;
};

struct atom_printer {
	const struct scope *scope;
	bool every_cpu;
	struct output output;
	enum size size;
	struct buffer line;
	struct cached_work works[CACHED_WORKS];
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

/* What reads a pipe expects one line for each atom. */
static enum size size_for(const struct sink *sink)
{
	if (fits(WIDE, sink->width))
		return WIDE;
	return fits(NARROW, sink->width) || !sink->on_terminal ? NARROW : FOLDED;
}

static void put_cell(struct atom_printer *printer, enum atom_column column, const char *style,
		     const char *text)
{
	int width = columns[column].widths[printer->size];
	char *cut = NULL;

	if (!width)
		return;
	if (width < 0 && printer->output.on_terminal && (printer->size != WIDE || column != SOURCE))
		text = cut = text_cut(text, -width);
	table_put(&printer->line, printer->output.color, style, text, width);
	buffer_pad(&printer->line, gap_of(printer->size));
	free(cut);
}

static void print_headings(struct atom_printer *printer)
{
	static const char rule[] = "--------------------------------";

	for (size_t row = 0; row < ARRAY_SIZE(columns[0].headings); row++) {
		for (int i = 0; i < NR_ATOM_COLUMNS; i++)
			put_cell(printer, i, BOLD, columns[i].headings[row]);
		buffer_write_line(&printer->line, printer->output.file);
	}
	for (int i = 0; i < NR_ATOM_COLUMNS; i++)
		put_cell(printer, i, DIM,
			 rule + strlen(rule) - abs(columns[i].widths[printer->size]));
	buffer_write_line(&printer->line, printer->output.file);
}

struct atom_printer *atoms_begin(const struct config *config, const struct scope *scope,
				 const struct sink *sink)
{
	struct atom_printer *printer = xcalloc(1, sizeof(*printer));

	printer->scope = scope;
	printer->every_cpu = !cpus_count(&scope->cpus);
	printer->output = output_to(sink, config, NULL);
	printer->size = size_for(sink);
	if (config->format == FORMAT_TABLE)
		print_headings(printer);
	if (config->format == FORMAT_CSV)
		fputs("start_s,end_s,cpu,class,name,number,module,queue,parent,run_ns,delay_ns,cpu_ns,"
		      "task,source,source_stack\n",
		      sink->file);
	return printer;
}

static void forget(struct cached_work *cached)
{
	work_release(cached->work);
	free(cached->label);
}

/* The label of a work that passes the filters, or NULL. */
static const char *look_up(struct atom_printer *printer, const struct work *work)
{
	struct cached_work *cached = &printer->works[(uintptr_t)work % CACHED_WORKS];

	if (cached->work != work) {
		char *label = label_perf(work);

		forget(cached);
		cached->work = work_hold(work);
		cached->label = filter_work(printer->scope, work) ? text_printable(label) : NULL;
		free(label);
	}
	return cached->label;
}

static const char *format_ms(char *buffer, uint64_t ns)
{
	return ns == UNKNOWN_NS ? "-" : format_fixed(buffer, (ns + NS_PER_US / 2) / NS_PER_US, 3);
}

static const char *format_end(char *buffer, const struct atom *atom)
{
	uint64_t start_ns = atom->start_ns / NS_PER_US * NS_PER_US; /* as it is saved */

	return atom->run_ns == UNKNOWN_NS ? NULL : format_instant(buffer, start_ns + atom->run_ns);
}

static void put_label(struct atom_printer *printer, enum atom_column column, const char *raw)
{
	char *text = raw && !text_is_plain(raw) ? text_printable(raw) : NULL;

	put_cell(printer, column, PLAIN, text ?: raw ?: "-");
	free(text);
}

static void print_table_line(struct atom_printer *printer, const struct atom *atom,
			     const char *label)
{
	char *task = label_task(&atom->task), *source = label_source(&atom->source);
	char number[NUMBER_LEN];

	put_cell(printer, START, PLAIN, format_instant(number, atom->start_ns));
	put_cell(printer, END, PLAIN, format_end(number, atom) ?: "-");
	/* The leading 1 keeps the zeros, and gives way to the bracket. */
	format_fixed(number, 10000 + atom->cpu, 0);
	number[0] = '[';
	memcpy(number + strlen("[0000"), "]", sizeof("]"));
	put_cell(printer, CPU, PLAIN, number);
	put_cell(printer, NAME, class_color(atom->work->class), label);
	put_cell(printer, RUN, PLAIN, format_ms(number, atom->run_ns));
	put_cell(printer, DELAY, PLAIN, format_ms(number, atom->delay_ns));
	put_cell(printer, CPU_TIME, PLAIN, format_ms(number, atom->cpu_ns));
	put_label(printer, TASK, task);
	put_label(printer, SOURCE, source);
	buffer_write_line(&printer->line, printer->output.file);
	if (printer->size == FOLDED)
		table_print_sentence(&printer->output, DIM, offset_of(NAME, FOLDED),
				     xasprintf("task %s%s%s", task ?: "-",
					       source ? ", source " : "", source ?: ""));
	free(task);
	free(source);
	if (printer->output.config->stacks && atom->source_stack && *atom->source_stack)
		table_print_sentence(&printer->output, DIM, STACK_INDENT,
				     label_stack(atom->source_stack));
}

static void put_csv_ns(struct buffer *line, uint64_t ns)
{
	csv_put_number(line, ns == UNKNOWN_NS ? NULL : format_fixed(NUMBER_BUFFER, ns, 0));
}

static void put_csv_label(struct buffer *line, char *raw)
{
	csv_put_text(line, raw);
	free(raw);
}

static void put_csv_line(struct buffer *line, const struct atom *atom)
{
	const struct work *work = atom->work;

	csv_put_number(line, format_instant(NUMBER_BUFFER, atom->start_ns));
	csv_put_number(line, format_end(NUMBER_BUFFER, atom));
	csv_put_number(line, format_fixed(NUMBER_BUFFER, atom->cpu, 0));
	csv_put_text(line, class_name(work->class));
	csv_put_text(line, work->name);
	csv_put_number(line,
		       work->number < 0 ? NULL : format_fixed(NUMBER_BUFFER, work->number, 0));
	csv_put_text(line, work->module);
	csv_put_text(line, work->queue);
	put_csv_label(line, label_source(&(struct source){ .work = work->parent }));
	put_csv_ns(line, atom->run_ns);
	put_csv_ns(line, atom->delay_ns);
	put_csv_ns(line, atom->cpu_ns);
	put_csv_label(line, label_task(&atom->task));
	put_csv_label(line, label_source(&atom->source));
	put_csv_label(line, label_stack(atom->source_stack));
}

void atoms_print(struct atom_printer *printer, const struct atom *atom)
{
	const char *label = look_up(printer, atom->work);

	if (!label || (!printer->every_cpu && !filter_cpu(printer->scope, atom->cpu)))
		return;
	if (printer->output.config->format == FORMAT_JSON) {
		json_put_atom(&printer->line, atom);
		buffer_write_line(&printer->line, printer->output.file);
	} else if (printer->output.config->format == FORMAT_CSV) {
		put_csv_line(&printer->line, atom);
		csv_write_line(&printer->line, printer->output.file);
	} else {
		print_table_line(printer, atom, label);
	}
}

static void print_losses(struct atom_printer *printer, const struct losses *lost)
{
	if (printer->output.config->format == FORMAT_JSON) {
		json_put_end(&printer->line, lost);
		buffer_write_line(&printer->line, printer->output.file);
	} else if (printer->output.config->format == FORMAT_CSV) {
		csv_note_losses(lost);
	} else {
		fputc('\n', printer->output.file);
		table_print_sentence(&printer->output, losses_any(lost) ? ALARM : PLAIN, 0,
				     label_losses(lost));
	}
}

void atoms_end(struct atom_printer *printer, const struct losses *lost)
{
	if (lost)
		print_losses(printer, lost);
	for (size_t i = 0; i < CACHED_WORKS; i++)
		forget(&printer->works[i]);
	free(printer->line.data);
	free(printer);
}
