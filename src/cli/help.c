// SPDX-License-Identifier: GPL-2.0
#include "cli/help.h"

#include <stdlib.h>

#include "cli/options.h"
#include "util/base.h"
#include "util/text.h"
#include "view/column.h"

#define HELP_WIDTH 79
#define OPTION_INDENT 26
#define FIELD_INDENT 20

/* A term, and beside it the text that explains it, wrapped. */
static void print_entry(FILE *file, const char *term, int indent, const char *text)
{
	int used = fprintf(file, "  %s", term);

	if (used + 2 > indent) {
		fputc('\n', file);
		used = 0;
	}
	fprintf(file, "%*s", indent - used, "");
	text_wrap(file, text, indent, HELP_WIDTH);
}

static void print_option(FILE *file, const struct option_spec *spec)
{
	char *term = spec->letter ? xasprintf("-%c, --%s", spec->letter, spec->name)
				  : xasprintf("    --%s", spec->name);
	char *text = option_help(spec);

	if (spec->argument)
		text_append(&term, spec->implied ? "[=%s]" : " %s", spec->argument);
	print_entry(file, term, OPTION_INDENT, text);
	free(term);
	free(text);
}

static void print_options(FILE *file, unsigned int subcommands)
{
	const char *section = NULL;

	for (enum option_id id = 0; id < NR_OPTIONS; id++) {
		const struct option_spec *spec = &option_specs[id];

		if (spec->section)
			section = spec->section;
		if (!(spec->subcommands & subcommands))
			continue;
		if (section)
			fprintf(file, "\n%s:\n", section);
		section = NULL;
		print_option(file, spec);
	}
}

static void print_subcommand_help(FILE *file, enum subcommand subcommand)
{
	const struct subcommand_spec *spec = &subcommand_specs[subcommand];

	fprintf(file, "Usage: kworkbpf %s [OPTIONS]", spec->name);
	if (spec->operands)
		fprintf(file, " %s", spec->operands);
	fprintf(file, "%s\n\n  %s: %s\n", spec->runs_command ? " [-- COMMAND [ARGS...]]" : "",
		spec->name, spec->help);
	print_options(file, CMD_BIT(subcommand));
}

void help_print(FILE *file, const struct config *config)
{
	if (config->subcommand_named) {
		print_subcommand_help(file, config->subcommand);
		return;
	}
	fputs("Usage: kworkbpf [SUBCOMMAND] [OPTIONS] [-- COMMAND [ARGS...]]\n\n"
	      "Shows where the kernel spends time on its own work (interrupts, softirqs,\n"
	      "workqueue items, kernel threads), how long that work waited, and who caused it.\n"
	      "A work is one handler, vector, function or thread; an atom is one run of it.\n\n"
	      "Subcommands (the default is top on a terminal, and otherwise report):\n",
	      file);
	for (enum subcommand subcommand = 0; subcommand < NR_SUBCOMMANDS; subcommand++) {
		const struct subcommand_spec *spec = &subcommand_specs[subcommand];
		char *term = xasprintf("%s %s", spec->name, spec->operands ?: "");

		print_entry(file, term, OPTION_INDENT, spec->help);
		free(term);
	}
	print_options(file, ~0U);
	fputs("\nExamples:\n", file);
	for (const struct example *example = examples; example->arguments; example++)
		fprintf(file, "  kworkbpf %-32s%s\n", example->arguments, example->help);
	fputs("\nExit status: 0 done; 1 could not do it; 2 wrong usage; 3 a --fail-if held.\n"
	      "A COMMAND that fails passes on its own status.\n",
	      file);
}

void help_print_fields(FILE *file)
{
	for (size_t i = 0; column_at(i); i++)
		print_entry(file, column_at(i)->name, FIELD_INDENT, column_at(i)->help);
	fputs("\nEach counter of --counters is a column too. A bare avg, p50, p90, p99, p999 or\n"
	      "max is of the delay under latency, and otherwise of the run. perf's runtime is\n"
	      "run.total.\n",
	      file);
}
