// SPDX-License-Identifier: GPL-2.0
#include "format/table/prose.h"

#include <stdlib.h>

#include "format/table/style.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/describe.h"
#include "view/filter.h"
#include "view/kernel_counts.h"
#include "view/pauses.h"
#include "view/units.h"

#define FLIGHTS_ON_TERMINAL 10

/* An idle machine's shares are all below a tenth, so small ones get a second decimal. */
static char *format_share(char *buffer, const struct view *view, uint64_t ns)
{
	double percent = view_percent(view, ns);

	if (percent > 0 && percent < 0.005)
		snprintf(buffer, NUMBER_LEN, "<0.01");
	else
		snprintf(buffer, NUMBER_LEN, "%.*f", percent > 0 && percent < 0.995 ? 2 : 1,
			 percent);
	return buffer;
}

static char *describe_total(const struct view *view, bool dated)
{
	const struct interval *interval = &view->interval;
	int nr_cpus = cpus_count(&interval->online);
	char *text = NULL;

	if (dated)
		text_append(&text, "%.12s UTC: ",
			    format_date(NUMBER_BUFFER, interval->start_unix_ns) +
				    strlen("YYYY-MM-DDT"));
	text_append(&text, "%.*f s, %d CPU%s.", interval->elapsed_ns < NS_PER_S / 2 ? 3 : 2,
		    (double)interval->elapsed_ns / NS_PER_S, nr_cpus, nr_cpus == 1 ? "" : "s");
	if (view->nr_lines && !view->only_parts_or_tasks)
		text_append(&text, " Kernel work took %s %% of one CPU",
			    format_share(NUMBER_BUFFER, view, view->total.work_ns));
	return text;
}

/* The end of the sentence about the total, if there is one. */
static char *describe_classes(const struct view *view)
{
	char *text = xstrdup("");

	for_each_class(class, KERNEL_CLASSES)
		if (view->total.class_ns[class])
			text_append(&text, "%s%s %s", *text ? ", " : "", class_name(class),
				    format_share(NUMBER_BUFFER, view, view->total.class_ns[class]));
	text_append(&text, "%s", *text ? "." : "");
	return text;
}

static void print_totals(const struct output *output, const struct view *view)
{
	char *first = describe_total(view, output->options.in_intervals);
	char *second = describe_classes(view), *filters = describe_filters(&view->interval.scope);
	double steal = notable_steal_percent(&view->interval);

	/* The classes stay together: after the total if they fit there, else below it. */
	if (*second) {
		bool fits = output->width == ANY_WIDTH ||
			    (int)(strlen(first) + strlen(": ") + strlen(second)) <= output->width;

		text_append(&first, fits ? ": %s" : ":", second);
		if (fits)
			*second = '\0';
	}
	if (view->busiest_cpu != NO_CPU && cpus_count(&view->interval.online) > 1)
		text_append(
			&second, "%sBusiest: CPU %d, %s %%.", *second ? " " : "", view->busiest_cpu,
			format_share(NUMBER_BUFFER, view, view->loads[view->busiest_cpu].work_ns));
	if (steal)
		text_append(&second, "%sSteal: %s %% of the CPUs' time.", *second ? " " : "",
			    format_percent(NUMBER_BUFFER, steal));
	if (*filters)
		text_append(&second, "%sFiltered by%s.", *second ? " " : "", filters);
	table_print_text(output, PLAIN, 0, "%s", first);
	if (*second)
		table_print_text(output, PLAIN, 0, "%s", second);
	free(first);
	free(second);
	free(filters);
}

void table_print_summary(const struct output *output, const struct view *view)
{
	const struct interval *interval = &view->interval;

	if (output->options.from_file && !output->nr_reports)
		table_print_text(output, DIM, 0, "Saved on %s (%s) at %s.", interval->host,
				 interval->kernel,
				 format_date(NUMBER_BUFFER, interval->start_unix_ns));
	print_totals(output, view);
}

static void print_flights(const struct output *output, const struct interval *interval)
{
	size_t shown =
		MIN(interval->nr_flights, output->on_terminal ? FLIGHTS_ON_TERMINAL : SIZE_MAX);

	for (size_t i = 0; i < shown; i++) {
		const struct flight *flight = &interval->flights[i];
		char *text = describe_flight(flight);

		table_print_text(output, flight_is_stuck(flight) ? ALARM : PLAIN, 0, "Still %s: %s",
				 flight_state_name(flight->state), text);
		table_print_stack(output, flight->stack);
		free(text);
	}
	if (shown < interval->nr_flights)
		table_print_text(output, PLAIN, 0,
				 "And %zu younger ones; a pipe or -o gets them all.",
				 interval->nr_flights - shown);
}

static bool shows_scaled(const struct layout *layout, const struct view *view)
{
	for (size_t k = 0; k < layout->nr_columns; k++)
		for_each_row(row, &view->interval)
			if (cell_is_scaled(&layout->columns[k], view, row))
				return true;
	return false;
}

/* A name is quoted unless a shell, and then the glob of -n, would leave it alone. */
static char *quote_name(const char *name)
{
	char *text;

	if (!name[strcspn(name, " !\"#$&'()*;<>?[\\]`{|}~")])
		return xstrdup(name);
	text = xstrdup("'");
	for (; *name; name++)
		text_append(&text, "%s%c",
			    *name == '\''	     ? "'\\'"
			    : strchr("*?[\\", *name) ? "\\"
						     : "",
			    *name);
	text_append(&text, "'");
	return text;
}

static void print_hint(const struct output *output, const struct view *view)
{
	const struct work *top = view->lines[0].row->work;
	char *name;

	if (output->nr_reports || output->options.profiles || !top->name || work_is_overflow(top) ||
	    (class_has(top->class, IS_TASK) && !top->number))
		return;
	if (view->interval.scope.sampling.on) {
		table_print_text(output, DIM, 0,
				 "This file has profiles: kworkbpf profile -i shows them.");
		return;
	}
	name = quote_name(top->name);
	table_print_text(output, DIM, 0, "To see inside %s: kworkbpf profile%s%s%s -n %s",
			 top->name, output->options.delays_only ? " --of delay" : "",
			 class_has(top->class, IS_DEFAULT) ? "" : " -k ",
			 class_has(top->class, IS_DEFAULT) ? "" : class_name(top->class), name);
	free(name);
}

/* A name that found nothing may be that of a work in another class. */
static void print_search_hint(const struct output *output, const struct scope *scope)
{
	if (scope->names.count && !output->nr_reports && !output->options.from_file &&
	    !output->options.classes_named)
		table_print_text(output, DIM, 0,
				 "Only the default classes were traced; -k all has timers, "
				 "devices, tasks and more.");
}

/* Frees the text, which may be NULL. */
static void print_note(const struct output *output, char *text)
{
	if (text)
		table_print_text(output, PLAIN, 0, "%s", text);
	free(text);
}

/* The cause of a storm of cross-CPU calls is on another CPU, where no profile of them leads. */
static void print_sender_hint(const struct output *output, const struct view *view)
{
	if (output->nr_reports || (view->interval.scope.by & BY_SOURCES))
		return;
	for (size_t i = 0; i < view->nr_lines; i++) {
		const struct row *row = view->lines[i].row;

		if (part_classes(row->work) == CLASS_BIT(CLASS_IPI) &&
		    (!i || view_percent(view, row->cpu_ns) >= 1)) {
			table_print_text(
				output, DIM, 0,
				"To see who sends %s: kworkbpf -k ipi --by source --tasks tid",
				row->work->name);
			return;
		}
	}
}

void table_print_closing(const struct output *output, const struct view *view)
{
	print_flights(output, &view->interval);
	print_note(output, describe_softnet(&view->interval));
	print_note(output, describe_gpes(&view->interval));
	table_print_late_timer(output, &view->interval);
	if (shows_scaled(output->layout, view))
		table_print_text(
			output, PLAIN, 0,
			"%s marks a counter that ran only part of the time, and is scaled up.",
			SCALED_MARK);
	table_print_losses(output, "", &view->interval);
	print_sender_hint(output, view);
	if (view->nr_lines)
		print_hint(output, view);
	else
		print_search_hint(output, &view->interval.scope);
}
