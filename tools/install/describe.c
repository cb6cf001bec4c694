// SPDX-License-Identifier: GPL-2.0
/*
 * Fills in the manual page and the completions from the parser's own tables. It copies standard
 * input, but replaces each line that holds a mark such as @OPTIONS@.
 */
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "util/base.h"
#include "view/column.h"

#define for_each_spec(spec, specs) \
	for (typeof(&(specs)[0]) spec = (specs); (spec) < (specs) + ARRAY_SIZE(specs); (spec)++)

static bool takes(const struct subcommand_spec *subcommand, const struct option_spec *option)
{
	return option->subcommands & CMD_BIT(subcommand - subcommand_specs);
}

static void put_choices(const struct option_spec *option)
{
	for (size_t i = 0; option->choice && option->choice(i); i++)
		printf("%s%s", i ? " " : "", option->choice(i));
}

static void put_scdoc(const char *text)
{
	for (; *text; text++)
		printf(strchr("*_\\", *text) ? "\\%c" : "%c", *text);
}

static void put_entry(const char *term, const char *text)
{
	putchar('*');
	put_scdoc(term);
	printf("*\n\t");
	put_scdoc(text);
	printf("\n\n");
}

static void man_subcommands(void)
{
	for_each_spec(spec, subcommand_specs) {
		printf("*%s*", spec->name);
		if (spec->operands)
			printf(" _%s_", spec->operands);
		printf("\n\t");
		put_scdoc(spec->help);
		printf("\n\n");
	}
}

static void man_option(const struct option_spec *option)
{
	const char *before = " (";
	char *help = option_help(option);

	if (option->letter)
		printf("*-%c*, ", option->letter);
	printf("*--%s*", option->name);
	if (option->argument)
		printf(option->implied ? "[=_%s_]" : " _%s_", option->argument);
	printf("\n\t");
	put_scdoc(help);
	free(help);
	if (option->subcommands != CMD_BIT(NR_SUBCOMMANDS) - 1) {
		for_each_spec(subcommand, subcommand_specs) {
			if (takes(subcommand, option)) {
				printf("%s%s", before, subcommand->name);
				before = ", ";
			}
		}
		putchar(')');
	}
	printf("\n\n");
}

static void man_options(void)
{
	for_each_spec(option, option_specs) {
		if (option->section)
			printf("## %s\n\n", option->section);
		man_option(option);
	}
}

static void man_classes(void)
{
	for_each_class(class, ALL_CLASSES)
		put_entry(class_name(class), class_description(class));
}

static void man_columns(void)
{
	for (size_t i = 0; column_at(i); i++)
		put_entry(column_at(i)->name, column_at(i)->help);
}

static void man_examples(void)
{
	for (const struct example *example = examples; example->arguments; example++) {
		char *command = xasprintf("kworkbpf %s", example->arguments);

		put_entry(command, example->help);
		free(command);
	}
}

static void bash_subcommands(void)
{
	for_each_spec(subcommand, subcommand_specs) {
		printf("\t\t[%s]='", subcommand->name);
		for_each_spec(option, option_specs)
			if (takes(subcommand, option))
				printf(" --%s", option->name);
		printf("'\n");
	}
}

static void bash_argument(const struct option_spec *option, const char *key)
{
	static const char *const kinds[] = {
		[ARG_TEXT] = "text", [ARG_FILE] = "file",     [ARG_DIRECTORY] = "directory",
		[ARG_PIDS] = "pids", [ARG_CHOICE] = "choice", [ARG_CHOICES] = "choices",
	};

	printf("\t\t[%s%s]='%s ", key[1] ? "--" : "-", key, kinds[option->kind]);
	put_choices(option);
	printf("'\n");
}

static void bash_arguments(void)
{
	for_each_spec(option, option_specs) {
		if (option->kind == ARG_NONE || option->implied)
			continue;
		bash_argument(option, option->name);
		if (option->letter)
			bash_argument(option, (char[]){ option->letter, '\0' });
	}
}

/* For _arguments, inside single quotes. */
static void put_zsh(const char *text)
{
	for (; *text; text++) {
		if (*text == '\'')
			printf("'\\''");
		else
			printf(strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
	}
}

static void zsh_subcommands(void)
{
	for_each_spec(spec, subcommand_specs) {
		printf("\t'%s:", spec->name);
		put_zsh(spec->help);
		printf("'\n");
	}
}

static void zsh_argument(const struct option_spec *option)
{
	static const char *const actions[] = {
		[ARG_TEXT] = " ",
		[ARG_FILE] = "_files",
		[ARG_DIRECTORY] = "_directories",
		[ARG_PIDS] = "_sequence _pids",
		[ARG_CHOICE] = "compadd - ",
		[ARG_CHOICES] = "_sequence compadd - ",
	};

	printf(option->implied ? "::" : ":");
	put_zsh(option->argument);
	printf(":%s", actions[option->kind]);
	put_choices(option);
}

/* Each line is the subcommands that take an option, and the option as _arguments wants it. */
static void zsh_option(const struct option_spec *option, const char *spelling)
{
	printf("\t'");
	for_each_spec(subcommand, subcommand_specs)
		if (takes(subcommand, option))
			printf(" %s", subcommand->name);
	printf(" ' '%s%s[", option->repeatable ? "*" : "", spelling);
	put_zsh(option->help);
	putchar(']');
	if (option->kind != ARG_NONE)
		zsh_argument(option);
	printf("'\n");
}

static void zsh_options(void)
{
	for_each_spec(option, option_specs) {
		bool bare = option->kind == ARG_NONE;
		char *name = xasprintf("--%s%s%s", option->name, bare ? "" : "=",
				       option->implied ? "-" : "");

		zsh_option(option, name);
		if (option->letter)
			zsh_option(option,
				   (char[]){ '-', option->letter, bare ? '\0' : '+', '\0' });
		free(name);
	}
}

int main(void)
{
	static const struct {
		const char *mark;
		void (*fill)(void);
	} fillers[] = {
		{ "@SUBCOMMANDS@", man_subcommands },	{ "@OPTIONS@", man_options },
		{ "@CLASSES@", man_classes },		{ "@COLUMNS@", man_columns },
		{ "@EXAMPLES@", man_examples },		{ "@BASH_SUBCOMMANDS@", bash_subcommands },
		{ "@BASH_ARGUMENTS@", bash_arguments }, { "@ZSH_SUBCOMMANDS@", zsh_subcommands },
		{ "@ZSH_OPTIONS@", zsh_options },
	};
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) > 0) {
		size_t i = 0;

		while (i < ARRAY_SIZE(fillers) && !strstr(line, fillers[i].mark))
			i++;
		if (i < ARRAY_SIZE(fillers))
			fillers[i].fill();
		else
			fputs(line, stdout);
	}
	free(line);
	return fflush(stdout) || ferror(stdout);
}
