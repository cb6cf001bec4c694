// SPDX-License-Identifier: GPL-2.0
#include "format/table/findings.h"

#include <stdlib.h>

#include "format/table/style.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/units.h"
#include "why/why.h"

#define INDENT 3

static void print_finding(const struct output *output, const struct finding *finding, int number)
{
	char *first = text_printable(finding->sentences.items[0]);
	char *command = text_printable(finding->command);

	fprintf(output->file, "%s%d. ", output->color ? BOLD : "", number);
	text_wrap(output->file, first, INDENT, output->width);
	fputs(output->color ? RESET : "", output->file);
	for (size_t i = 1; i < finding->sentences.count; i++)
		table_print_text(output, PLAIN, INDENT, "%s", finding->sentences.items[i]);
	/* A command is never broken, so that it can be copied. */
	if (output->width == ANY_WIDTH ||
	    INDENT + text_width("Look closer: ") + text_width(command) <= output->width)
		fprintf(output->file, "%*sLook closer: %s\n\n", INDENT, "", command);
	else
		fprintf(output->file, "%*sLook closer:\n%*s%s\n\n", INDENT, "", INDENT, "",
			command);
	free(first);
	free(command);
}

static void print_health(const struct output *output, const struct view *view)
{
	struct texts lines = why_describe_health(view);

	for (size_t i = 0; i < lines.count; i++)
		table_print_text(output, PLAIN, 0, "%s", lines.items[i]);
	texts_free(&lines);
}

static void print_footer(const struct output *output, const struct interval *interval)
{
	char *filters = describe_filters(&interval->scope);
	int nr_cpus = cpus_count(&interval->online);

	table_print_text(output, DIM, 0, "Watched for %s%s%s on Linux %s with %d CPU%s.",
			 format_ns(NUMBER_BUFFER, interval->elapsed_ns), *filters ? " with" : "",
			 filters, interval->kernel, nr_cpus, nr_cpus == 1 ? "" : "s");
	if (!interval_is_complete(interval))
		table_print_losses(output, "", interval);
	free(filters);
}

void table_print_findings(const struct output *output, const struct view *view)
{
	struct findings findings = why_find(view);

	for (size_t i = 0; i < findings.count; i++)
		print_finding(output, &findings.all[i], (int)i + 1);
	if (findings.count)
		print_footer(output, &view->interval);
	else
		print_health(output, view);
	findings_free(&findings);
}
