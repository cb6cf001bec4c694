// SPDX-License-Identifier: GPL-2.0
#include "cli/config.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "util/base.h"

#define DEFAULT_SLOWER_NS NS_PER_MS
#define OPERAND 1	      /* what getopt_long() gives for a word that is no option */
#define FIRST_LONG_CODE 0x100 /* codes from here on are an option_id */
#define MIN_ABBREVIATION 3

struct getopt_tables {
	char letters[3 + 2 * NR_OPTIONS];
	struct option names[NR_OPTIONS + 1];
};

static void fill_tables(struct getopt_tables *tables)
{
	/* Operands come in their place, and getopt prints nothing. */
	char *at = stpcpy(tables->letters, "-:");

	for (enum option_id id = 0; id < NR_OPTIONS; id++) {
		const struct option_spec *spec = &option_specs[id];
		int has_arg = spec->optional ? optional_argument : spec->kind != ARG_NONE;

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

static int take_option(struct config *config, enum option_id id, const char *argument)
{
	const struct option_spec *spec = &option_specs[id];
	const char *before = config->given[id];

	if (argument && !*argument)
		return log_fail(-EINVAL, "--%s was given an empty %s", spec->name, spec->argument);
	config->given[id] = argument ? argument : "";
	if (before && !spec->repeatable) {
		if (!strcmp(before, config->given[id]))
			return 0;
		return log_fail(-EINVAL, "--%s was given twice, as '%s' and as '%s'", spec->name,
				before, argument);
	}
	return spec->take ? spec->take(config, spec->kind == ARG_NONE ? spec->name : argument) : 0;
}

static int take_subcommand(struct config *config, const char *word)
{
	size_t length = strlen(word);

	/* perf kwork takes "rep", "lat" and "tim". */
	for (enum subcommand subcommand = 0; subcommand < NR_SUBCOMMANDS; subcommand++) {
		if (length >= MIN_ABBREVIATION &&
		    !strncasecmp(word, subcommand_specs[subcommand].name, length)) {
			config->subcommand = subcommand;
			config->subcommand_named = true;
			return 0;
		}
	}
	if (!strcmp(word, "help"))
		return take_option(config, OPT_HELP, NULL);
	if (!strcmp(word, "record"))
		return log_fail(-EINVAL, "there is nothing to record: save a report with "
					 "'report -j -o FILE', and read it with -i");
	return log_fail(-EINVAL,
			"unknown subcommand '%s'; see --help, or put -- before a command to run",
			word);
}

static int take_operand(struct config *config, const char *word)
{
	/* The habit of vmstat, mpstat and bcc: "softirqs 1 10". */
	if (config->subcommand != CMD_DIFF && *word && !word[strspn(word, "0123456789.")])
		return log_fail(-EINVAL,
				"unexpected '%s'; an interval and a count are given as -I %ss -c N",
				word, word);
	if (!config->subcommand_named)
		return take_subcommand(config, word);
	if (config->subcommand == CMD_DIFF && !config->files[1]) {
		config->files[config->files[0] != NULL] = word;
		return 0;
	}
	if (subcommand_specs[config->subcommand].runs_command)
		return log_fail(
			-EINVAL,
			"unexpected '%s'; put -- before a command to run, or -i before a saved file",
			word);
	return log_fail(-EINVAL, "unexpected '%s'; see 'kworkbpf %s --help'", word,
			subcommand_specs[config->subcommand].name);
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
	return log_fail(-EINVAL, "unknown or ambiguous option '%s'; see --help", word);
}

static int take_arguments(struct config *config, int argc, char **argv)
{
	struct getopt_tables tables = { 0 };
	int code, err = 0;

	fill_tables(&tables);
	optind = 0;
	while (!err && (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1) {
		if (code == OPERAND)
			err = take_operand(config, optarg);
		else if (code == ':' || code == '?')
			err = fail_option(code, argv[optind - 1]);
		else
			err = take_option(config, id_of(code), optarg);
	}
	while (!err && config->subcommand == CMD_DIFF && optind < argc)
		err = take_operand(config, argv[optind++]);
	if (optind < argc)
		config->command = argv + optind;
	return err;
}

/* The first option that was given and that this subcommand does not take, or NULL. */
static const struct option_spec *stray_option(const struct config *config,
					      enum subcommand subcommand)
{
	for (enum option_id id = 0; id < NR_OPTIONS; id++)
		if (config->given[id] && !(option_specs[id].subcommands & CMD_BIT(subcommand)))
			return &option_specs[id];
	return NULL;
}

static void fill_defaults(struct config *config, bool on_terminal)
{
	const char *const *given = config->given;

	if (!config->subcommand_named && (!on_terminal || given[OPT_DURATION] || given[OPT_COUNT] ||
					  config->command || stray_option(config, CMD_TOP)))
		config->subcommand = CMD_REPORT;
	if (!config->classes_named) {
		config->optional_classes = CLASS_BIT(CLASS_IRQ_THREAD);
		config->scope.classes = classes_with(IS_DEFAULT) | config->optional_classes;
	}
	if (config->count && !config->interval_ns)
		config->interval_ns = NS_PER_S;
	if (!given[OPT_SLOWER])
		config->slower.cpu_ns = config->slower.delay_ns = DEFAULT_SLOWER_NS;
	config->scope.delay = !given[OPT_NO_DELAY];
	config->histograms = given[OPT_HIST];
	config->stacks = given[OPT_CALL_GRAPH];
	config->output = given[OPT_OUTPUT];
	config->input = given[OPT_INPUT];
	config->listen = given[OPT_LISTEN];
}

static int check_subcommand(const struct config *config)
{
	const struct subcommand_spec *spec = &subcommand_specs[config->subcommand];
	const struct option_spec *stray = stray_option(config, config->subcommand);

	if (stray)
		return log_fail(
			-EINVAL, "%s does not take --%s; it is for %s", spec->name, stray->name,
			subcommand_specs[__builtin_ctz(stray->subcommands & ~CMD_BIT(CMD_TOP))]
				.name);
	if (config->command && !spec->runs_command)
		return log_fail(-EINVAL, "%s does not run a command", spec->name);
	if (config->format != FORMAT_TABLE && !(spec->formats & 1U << config->format))
		return log_fail(-EINVAL, "%s cannot write %s; choose from table, json, csv",
				spec->name, format_name(config->format));
	if (config->subcommand == CMD_DIFF && !config->files[1])
		return log_fail(-EINVAL, "diff needs two saved reports: kworkbpf diff A B");
	return 0;
}

static int check_contradictions(const struct config *config)
{
	const char *const *given = config->given;
	const struct scope *scope = &config->scope;
	enum format format = config->format;
	bool no_delay = !scope->delay;
	const struct {
		bool found;
		const char *message;
	} contradictions[] = {
		{ no_delay && config->subcommand == CMD_LATENCY,
		  "latency shows delays, which --no-delay turns off" },
		{ no_delay && (scope->by & (BY_SOURCE | BY_SOURCE_CGROUP | BY_SOURCE_STACK)),
		  "--by source needs the raise hooks, which --no-delay turns off" },
		{ no_delay && config->stacks,
		  "-g needs the raise hooks, which --no-delay turns off" },
		{ no_delay && config->slower_names_delay,
		  "--slower delay: needs delays, which --no-delay turns off" },
		{ (scope->by & BY_QUEUE) && !(scope->classes & CLASS_BIT(CLASS_WORKQUEUE)),
		  "--by queue sums workqueue items, which are not selected; add --workqueue" },
		{ given[OPT_JSON] && given[OPT_FORMAT] && strcasecmp(given[OPT_FORMAT], "json"),
		  "-j and --format ask for different formats" },
		{ config->histograms && format != FORMAT_TABLE,
		  "-H draws histograms in a table only; json, html and prometheus always have them" },
		{ given[OPT_FIELDS] && (format == FORMAT_JSON || format == FORMAT_PROMETHEUS),
		  "-F chooses columns, which json and prometheus do not have" },
		{ given[OPT_SORT] && format == FORMAT_PROMETHEUS,
		  "prometheus has no order for -s to set" },
		{ config->input && config->command,
		  "-i reads a saved file, so it cannot trace a command" },
		{ config->input && given[OPT_MAX_ROWS],
		  "--max-rows is room in the kernel, which -i does not use" },
		{ config->input && config->subcommand == CMD_TIMEHIST &&
			  (scope->nr_pids || scope->cgroup || no_delay || config->duration_ns),
		  "-p, --cgroup, --no-delay and -d act while tracing, so not on timehist -i" },
		{ config->duration_ns && given[OPT_INTERVAL] &&
			  config->interval_ns > config->duration_ns,
		  "-I is longer than -d, so no interval would finish" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(contradictions); i++)
		if (contradictions[i].found)
			return log_fail(-EINVAL, "%s", contradictions[i].message);
	return 0;
}

int config_parse(struct config *config, int argc, char **argv, bool on_terminal)
{
	const char *const *given = config->given;
	int err;

	*config = (struct config){ .slower = { UNKNOWN_NS, UNKNOWN_NS, UNKNOWN_NS } };
	err = take_arguments(config, argc, argv);
	if (err || given[OPT_HELP] || given[OPT_VERSION] || given[OPT_LIST_FIELDS])
		return err;
	fill_defaults(config, on_terminal);
	err = check_subcommand(config);
	return err ? err : check_contradictions(config);
}

void config_free(struct config *config)
{
	scope_free(&config->scope);
	texts_free(&config->sort);
	texts_free(&config->fields);
	texts_free(&config->fail_ifs);
}
