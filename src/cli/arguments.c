// SPDX-License-Identifier: GPL-2.0
#include "cli/arguments.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "cli/choices.h"
#include "cli/options.h"
#include "cli/values.h"
#include "util/base.h"

#define OPERAND 1	      /* what getopt_long() gives for a word that is no option */
#define FIRST_LONG_CODE 0x100 /* codes from here on are an option_id */
#define MIN_ABBREVIATION 3
#define OPERAND_ADVICE "put -- before a command to run, or -i before a saved file; see --help"

struct getopt_tables {
	char letters[3 + 2 * NR_OPTIONS];
	struct option names[NR_OPTIONS + 1];
};

static void fill_tables(struct getopt_tables *tables)
{
	/* "-" makes getopt return operands in order, and ":" keeps it from printing errors. */
	char *at = stpcpy(tables->letters, "-:");

	for (enum option_id id = 0; id < NR_OPTIONS; id++) {
		const struct option_spec *spec = &option_specs[id];
		int has_arg = spec->implied ? optional_argument : spec->kind != ARG_NONE;

		tables->names[id] =
			(struct option){ spec->name, has_arg, NULL, (int)(FIRST_LONG_CODE + id) };
		if (!spec->letter)
			continue;
		*at++ = spec->letter;
		if (has_arg)
			*at++ = ':';
	}
}

static enum option_id id_of(int code)
{
	enum option_id id = 0;

	if (code >= FIRST_LONG_CODE)
		return code - FIRST_LONG_CODE;
	while (option_specs[id].letter != code)
		id++;
	return id;
}

static int apply_list(struct config *config, const struct option_spec *spec, const char *list)
{
	struct texts words = { 0 };
	int err = 0;

	parse_list(list, &words);
	if (!words.count)
		err = log_fail(-EINVAL, "--%s was given an empty list", spec->name);
	for (size_t i = 0; i < words.count && !err; i++)
		err = spec->set_each(config, words.items[i]);
	texts_free(&words);
	return err;
}

static int apply_option(struct config *config, enum option_id id, const char *argument)
{
	const struct option_spec *spec = &option_specs[id];
	const char *before = config->given[id];

	if (argument && !*argument)
		return log_fail(-EINVAL, "--%s was given an empty %s", spec->name, spec->argument);
	config->given[id] = argument ?: "";
	if (before && !spec->repeatable) {
		if (!strcmp(before, config->given[id]))
			return 0;
		return log_fail(-EINVAL, "--%s was given twice, as '%s' and as '%s'", spec->name,
				before, argument);
	}
	argument = argument ?: spec->implied ?: spec->name;
	if (spec->set_each)
		return apply_list(config, spec, argument);
	return spec->set ? spec->set(config, argument) : 0;
}

static const struct option_spec *find_option(const char *name)
{
	for (enum option_id id = 0; id < NR_OPTIONS; id++)
		if (!strcasecmp(name, option_specs[id].name))
			return &option_specs[id];
	return NULL;
}

/*
 * Reports a wrong word. It suggests the option that was probably meant, or else gives the advice.
 */
static int fail_word(const char *fault, const char *word, const char *advice)
{
	static const enum option_id choosers[] = { OPT_KWORK, OPT_BY, OPT_FORMAT };
	const char *bare = word + strspn(word, "-");
	const struct option_spec *spec = find_option(bare);

	if (spec)
		return log_fail(-EINVAL, "%s '%s'; did you mean --%s?", fault, word, spec->name);
	for (size_t i = 0; i < ARRAY_SIZE(choosers); i++) {
		spec = &option_specs[choosers[i]];
		if (choices_find(spec->choice, bare) >= 0)
			return log_fail(-EINVAL, "%s '%s'; did you mean --%s %s?", fault, word,
					spec->name, bare);
	}
	return log_fail(-EINVAL, "%s '%s'; %s", fault, word, advice);
}

/* Abbreviations work as in perf kwork: "rep", "lat" and "tim". */
static int find_subcommand(const char *word)
{
	size_t length = strlen(word);

	for (int i = 0; i < NR_SUBCOMMANDS && length >= MIN_ABBREVIATION; i++)
		if (!strncasecmp(word, subcommand_specs[i].name, length))
			return i;
	return -ENOENT;
}

static int apply_subcommand(struct config *config, const char *word)
{
	int subcommand = find_subcommand(word);

	if (subcommand >= 0) {
		config->subcommand = subcommand;
		config->subcommand_named = true;
		return 0;
	}
	if (!strcmp(word, "help"))
		return apply_option(config, OPT_HELP, NULL);
	if (!strcmp(word, "record"))
		return log_fail(-EINVAL, "there is nothing to record: save a report with "
					 "'report -j -o FILE', and read it with -i");
	return fail_word("unknown subcommand", word, OPERAND_ADVICE);
}

static int apply_operand(struct config *config, const char *word)
{
	/* Users of vmstat, mpstat and bcc are used to typing "softirqs 1 10". */
	if (config->subcommand != CMD_DIFF && *word && !word[strspn(word, "0123456789.")])
		return log_fail(-EINVAL,
				"unexpected '%s'; an interval and a count are given as -I %ss -c N",
				word, word);
	if (!config->subcommand_named)
		return apply_subcommand(config, word);
	if (config->subcommand == CMD_DIFF && !config->files[1]) {
		config->files[config->files[0] != NULL] = word;
		return 0;
	}
	return fail_word("unexpected", word,
			 subcommand_specs[config->subcommand].runs_command ? OPERAND_ADVICE
									   : "see --help");
}

static int fail_option(int code, const char *word)
{
	if (code == ':')
		return log_fail(-EINVAL, "%s needs its %s; see --help", word,
				option_specs[id_of(optopt)].argument);
	if (optopt >= FIRST_LONG_CODE)
		return log_fail(-EINVAL, "--%s takes no argument",
				option_specs[id_of(optopt)].name);
	if (optopt)
		return log_fail(-EINVAL, "unknown option '-%c'; see --help", optopt);
	return fail_word("unknown or ambiguous option", word, "see --help");
}

/*
 * Catches two mistakes that getopt would misread: -sched, which it reads as "-s ched", and a list
 * after --counters without the "=".
 */
static int check_typos(const char *word, const char *next)
{
	const struct option_spec *spec =
		word[0] == '-' ? find_option(word + strspn(word, "-")) : NULL;

	if (spec && word[1] != '-')
		return fail_word("unknown option", word, NULL);
	if (spec && spec->implied && next && *next != '-' && find_subcommand(next) < 0)
		return log_fail(-EINVAL, "unexpected '%s'; write --%s=%s", next, spec->name, next);
	return 0;
}

int arguments_parse(struct config *config, int argc, char **argv)
{
	struct getopt_tables tables = { 0 };
	int err = 0;

	fill_tables(&tables);
	for (optind = 0; !err;) {
		char **at = argv + MAX(optind, 1);
		int code = getopt_long(argc, argv, tables.letters, tables.names, NULL);

		if (code == -1)
			break;
		err = check_typos(at[0], at[1]);
		if (err)
			break;
		if (code == OPERAND)
			err = apply_operand(config, optarg);
		else if (code == ':' || code == '?')
			err = fail_option(code, at[0]);
		else
			err = apply_option(config, id_of(code), optarg);
	}
	while (!err && config->subcommand == CMD_DIFF && optind < argc)
		err = apply_operand(config, argv[optind++]);
	if (optind < argc)
		config->command = argv + optind;
	return err;
}
