// SPDX-License-Identifier: GPL-2.0
#include "format/table/profile.h"

#include <math.h>
#include <stdlib.h>

#include "diff/functions.h"
#include "format/table/style.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/hot_paths.h"
#include "view/units.h"

/* A row is opened if it has this much of the largest row's time; a function, of its row's. */
#define ROW_PERCENT 1
#define PATH_PERCENT 3

/* Without --of, a delay is opened only if an atom waited this long, and into its main holders. */
#define LONG_DELAY_NS NS_PER_MS
#define HOLDER_PERCENT 10

#define LINE_WIDTH 100 /* where the output has none */
#define PERCENT_WIDTH 6
#define PATH_INDENT (PERCENT_WIDTH + 2 + COLUMN_GAP)
#define MAX_NAME_WIDTH 32
#define CHANGES_SHOWN 15

struct printer {
	const struct output *output;
	const struct view *view;
	uint64_t largest_ns[NR_PROFILE_FIGURES];
	int class_width;
	int name_width;
	struct buffer line;
};

static uint64_t width_of(const struct row *row, enum profile_figure figure)
{
	return profile_width_ns(row->profile, figure);
}

static bool is_idle(const struct work *work)
{
	return class_has(work->class, IS_TASK) && !work->number;
}

static bool is_wanted(const struct printer *printer, enum profile_figure figure)
{
	const struct output_options *options = &printer->output->options;

	return !options->figure_named || options->figure == figure;
}

/* Whether this figure is reason enough to show the row. */
static bool matters(const struct printer *printer, const struct row *row,
		    enum profile_figure figure)
{
	uint64_t ns = width_of(row, figure);

	if (!ns || !is_wanted(printer, figure) ||
	    ns < printer->largest_ns[figure] / 100 * ROW_PERCENT)
		return false;
	return figure != PROFILE_DELAY || printer->output->options.figure_named ||
	       row->delay.max.ns >= LONG_DELAY_NS;
}

static bool is_shown(const struct printer *printer, const struct row *row)
{
	for_each_figure(figure)
		if (matters(printer, row, figure))
			return true;
	return false;
}

static char *describe_name(const struct printer *printer, const struct row *row)
{
	char *name = describe_work(row->work), *printable;
	char *keys = describe_keys(row, printer->view->interval.scope.by);

	text_append(&name, "%s", keys);
	printable = text_printable(name);
	free(name);
	free(keys);
	return printable;
}

static void measure(struct printer *printer)
{
	const struct interval *interval = &printer->view->interval;

	for_each_row(row, interval)
		for_each_figure(figure)
			if (!is_idle(row->work))
				printer->largest_ns[figure] =
					MAX(printer->largest_ns[figure], width_of(row, figure));
	for_each_row(row, interval) {
		char *name = is_shown(printer, row) ? describe_name(printer, row) : NULL;

		if (!name)
			continue;
		printer->class_width =
			MAX(printer->class_width, text_width(class_name(row->work->class)));
		if (text_width(name) <= MAX_NAME_WIDTH)
			printer->name_width = MAX(printer->name_width, text_width(name));
		free(name);
	}
}

/* Appends ", 1,550 samples". */
static void append_count(char **text, uint64_t count, const char *noun)
{
	const char *digits = format_fixed(NUMBER_BUFFER, count, 0);

	text_append(text, ", ");
	for (size_t left = strlen(digits); left; left--, digits++)
		text_append(text, "%c%s", *digits, left > 1 && left % 3 == 1 ? "," : "");
	text_append(text, " %s%s", noun, count == 1 ? "" : "s");
}

/* "3.1 s CPU, 1,550 samples, 765 ms asleep, 52 runs of 15 ms" */
static char *describe_figures(const struct printer *printer, const struct row *row)
{
	uint64_t sleep_ns = width_of(row, PROFILE_SLEEP);
	char *text = xasprintf("%s CPU", format_ns(NUMBER_BUFFER, width_of(row, PROFILE_CPU)));

	if (is_wanted(printer, PROFILE_CPU))
		append_count(&text, profile_samples(row->profile, PROFILE_CPU), "sample");
	if (sleep_ns && is_wanted(printer, PROFILE_SLEEP))
		text_append(&text, ", %s asleep", format_ns(NUMBER_BUFFER, sleep_ns));
	if (row->run.count && !printer->view->interval.scope.sampling.only_slow) {
		append_count(&text, row->run.count, "run");
		text_append(&text, " of %s", format_ns(NUMBER_BUFFER, figure_avg_ns(&row->run)));
	}
	return text;
}

static void print_heading(struct printer *printer, const struct row *row)
{
	const struct output *output = printer->output;
	char *name = describe_name(printer, row), *figures = describe_figures(printer, row);
	enum work_class class = row->work->class;

	table_put(&printer->line, output->color, class_color(class), class_name(class),
		  -printer->class_width - COLUMN_GAP);
	table_put(&printer->line, output->color, BOLD, name, -printer->name_width);
	buffer_pad(&printer->line, COLUMN_GAP);
	buffer_put(&printer->line, figures);
	buffer_write_line(&printer->line, output->file);
	free(name);
	free(figures);
}

static void print_share(struct printer *printer, uint64_t ns, uint64_t whole_ns, const char *style,
			const char *raw)
{
	const struct output *output = printer->output;
	char *text = text_printable(raw);

	table_put(&printer->line, false, PLAIN,
		  format_fixed(NUMBER_BUFFER, lround(100.0 * (double)ns / (double)whole_ns), 0),
		  PERCENT_WIDTH);
	buffer_put(&printer->line, " %");
	buffer_pad(&printer->line, COLUMN_GAP);
	table_put(&printer->line, output->color, style, text, 0);
	buffer_write_line(&printer->line, output->file);
	free(text);
}

/* Prints a figure's paths as shares of whole_ns, and gives the time that is in none of them. */
static uint64_t print_paths(struct printer *printer, const struct row *row,
			    enum profile_figure figure, uint64_t whole_ns)
{
	bool is_brief = figure == PROFILE_DELAY && !printer->output->options.figure_named;
	struct hot_paths paths = hot_paths_find(
		row->profile, figure, whole_ns / 100 * (is_brief ? HOLDER_PERCENT : PATH_PERCENT));
	int width = printer->output->width == ANY_WIDTH ? LINE_WIDTH : printer->output->width;

	for (size_t i = 0; i < paths.count; i++) {
		char *text = hot_path_describe(&paths.all[i], figure, width - PATH_INDENT);

		print_share(printer, paths.all[i].ns, whole_ns, PLAIN, text);
		free(text);
	}
	hot_paths_free(&paths);
	return paths.rest_ns;
}

static void print_rest(struct printer *printer, uint64_t rest_ns, uint64_t whole_ns)
{
	if (rest_ns && rest_ns >= whole_ns / 100 * PATH_PERCENT)
		print_share(printer, rest_ns, whole_ns, DIM, "the rest");
}

/* CPU time and sleep are shares of their sum, and the larger comes first. */
static void print_run(struct printer *printer, const struct row *row)
{
	bool mostly_asleep = width_of(row, PROFILE_SLEEP) > width_of(row, PROFILE_CPU);
	enum profile_figure figures[] = { mostly_asleep ? PROFILE_SLEEP : PROFILE_CPU,
					  mostly_asleep ? PROFILE_CPU : PROFILE_SLEEP };
	uint64_t whole_ns = 0, rest_ns = 0;

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		whole_ns += is_wanted(printer, figures[i]) ? width_of(row, figures[i]) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (is_wanted(printer, figures[i]))
			rest_ns += print_paths(printer, row, figures[i], whole_ns);
	print_rest(printer, rest_ns, whole_ns);
}

static void print_delay(struct printer *printer, const struct row *row)
{
	uint64_t whole_ns = width_of(row, PROFILE_DELAY);
	char *text = xasprintf("waited %s in all, %s at most", format_ns(NUMBER_BUFFER, whole_ns),
			       format_ns(NUMBER_BUFFER, row->delay.max.ns));

	append_count(&text, profile_samples(row->profile, PROFILE_DELAY), "sample");
	table_print_text(printer->output, DIM, STACK_INDENT, "%s:", text);
	print_rest(printer, print_paths(printer, row, PROFILE_DELAY, whole_ns), whole_ns);
	free(text);
}

static void print_row(struct printer *printer, const struct row *row)
{
	print_heading(printer, row);
	/* The heading has said that there is no sample. */
	if (matters(printer, row, PROFILE_SLEEP) ||
	    (matters(printer, row, PROFILE_CPU) && profile_samples(row->profile, PROFILE_CPU)))
		print_run(printer, row);
	if (matters(printer, row, PROFILE_DELAY))
		print_delay(printer, row);
}

/* By the figure of --of, and otherwise as in the view. */
static int compare_lines(const void *left, const void *right, void *figure)
{
	const struct line *a = *(void *const *)left, *b = *(void *const *)right;
	enum profile_figure of = *(enum profile_figure *)figure;

	return COMPARE(width_of(b->row, of), width_of(a->row, of)) ?: COMPARE(a, b);
}

static void print_notes(const struct printer *printer, size_t nr_shown, bool has_blind_spot)
{
	const struct sampling *sampling = &printer->view->interval.scope.sampling;
	const struct output *output = printer->output;
	size_t nr_left = printer->view->nr_lines - nr_shown;

	if (!nr_shown)
		table_print_text(output, PLAIN, 0, "No work %s.",
				 sampling->only_slow			   ? "had an atom that slow"
				 : output->options.figure == PROFILE_SLEEP ? "slept"
				 : output->options.figure == PROFILE_DELAY ? "waited"
									   : "took any CPU time");
	else if (nr_left)
		table_print_text(output, DIM, 0, "And %zu smaller work%s; -n NAME opens any one.",
				 nr_left, nr_left == 1 ? "" : "s");
	if (nr_shown && sampling->only_slow)
		table_print_text(output, DIM, 0, "These are the times of slow atoms alone.");
	if (output->nr_reports)
		return;
	if (!strcmp(sampling->event, AT_THE_TICK))
		table_print_text(output, DIM, 0,
				 "Samples were taken at the tick, so they miss some of the work "
				 "that the tick itself starts.");
	else if (has_blind_spot && !strcmp(sampling->event, DEFAULT_EVENT))
		table_print_text(output, DIM, 0,
				 "%s cannot sample inside interrupts; -e cycles can, where the "
				 "machine has that counter.",
				 DEFAULT_EVENT);
}

void table_print_profiles(const struct output *output, const struct view *view)
{
	const struct line **lines = xcalloc(view->nr_lines, sizeof(void *));
	struct printer printer = { .output = output, .view = view };
	enum profile_figure figure = output->options.figure;
	bool has_blind_spot = false;
	size_t nr_shown = 0;

	measure(&printer);
	for (size_t i = 0; i < view->nr_lines; i++)
		if (is_shown(&printer, view->lines[i].row))
			lines[nr_shown++] = &view->lines[i];
	if (!output->options.order_named &&
	    (figure != PROFILE_CPU || view->interval.scope.sampling.only_slow))
		qsort_r(lines, nr_shown, sizeof(void *), compare_lines, &figure);
	for (size_t i = 0; i < nr_shown; i++) {
		const struct row *row = lines[i]->row;

		print_row(&printer, row);
		has_blind_spot |= row->work->class == CLASS_IRQ &&
				  is_wanted(&printer, PROFILE_CPU) &&
				  width_of(row, PROFILE_CPU) >= printer.largest_ns[PROFILE_CPU] / 2;
	}
	print_notes(&printer, nr_shown, has_blind_spot);
	free(printer.line.data);
	free(lines);
}

void table_print_function_changes(const struct output *output, const struct comparison *comparison)
{
	static const char *const titles[NR_PROFILE_FIGURES] = {
		"The functions whose CPU time changed most, in % of one CPU:",
		"The sleeps whose time changed most, in % of the elapsed time:",
		"The holders whose delay changed most, in % of the elapsed time:",
	};
	struct function_changes changes = function_changes(comparison, output->options.figure);

	if (changes.count) {
		fputc('\n', output->file);
		table_print_text(output, BOLD, 0, "%s", titles[output->options.figure]);
		fprintf(output->file, "%8s%8s%9s\n", "A", "B", "CHANGE");
	}
	for (size_t i = 0; i < MIN(changes.count, CHANGES_SHOWN); i++) {
		const struct function_change *change = &changes.all[i];
		char *work = describe_work(change->work);
		char *raw = xasprintf("%s, in %s %s", change->function,
				      class_name(change->work->class), work);
		char *text = text_printable(raw);

		fprintf(output->file, "%8.2f%8.2f%+9.2f  %s\n", change->percents[BEFORE],
			change->percents[AFTER], change->percents[AFTER] - change->percents[BEFORE],
			text);
		free(work);
		free(raw);
		free(text);
	}
	function_changes_free(&changes);
}
