// SPDX-License-Identifier: GPL-2.0
#include "cli/config.h"

#include <errno.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/options.h"
#include "util/base.h"
#include "view/filter.h"
#include "view/view.h"

#define DEFAULT_SLOWER_NS NS_PER_MS

/* The first option that was given and that this subcommand does not take, or NULL. */
static const struct option_spec *unsupported_option(const struct config *config,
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
					  config->command || unsupported_option(config, CMD_TOP)))
		config->subcommand = CMD_REPORT;
	if (!config->classes_named) {
		config->optional_classes = companion_classes(classes_with(IS_DEFAULT));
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
	config->listen = given[OPT_LISTEN] ?: DEFAULT_LISTEN;
}

static int check_subcommand(const struct config *config)
{
	const struct subcommand_spec *spec = &subcommand_specs[config->subcommand];
	const struct option_spec *unsupported = unsupported_option(config, config->subcommand);

	if (unsupported)
		return log_fail(-EINVAL, "%s does not take --%s; it is for %s", spec->name,
				unsupported->name,
				subcommand_specs[__builtin_ctz(unsupported->subcommands &
							       ~CMD_BIT(CMD_TOP))]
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
		{ no_delay && (scope->by & BY_SOURCES),
		  "--by source needs the raise hooks, which --no-delay turns off" },
		{ no_delay && config->stacks,
		  "-g needs the raise hooks, which --no-delay turns off" },
		{ no_delay && config->slower_names_delay,
		  "--slower delay: needs delays, which --no-delay turns off" },
		{ (scope->by & BY_QUEUE) && !(scope->classes & CLASS_BIT(CLASS_WORKQUEUE)),
		  "--by queue sums workqueue items, which are not selected; add --workqueue" },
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

/* Warns about "-o run.json" without -j now, rather than after a long run. */
static void note_misleading_extension(const struct config *config)
{
	const char *dot = config->output ? strrchr(config->output, '.') : NULL;
	int format = dot ? option_find_choice(&option_specs[OPT_FORMAT], dot + 1) : -ENOENT;

	if (!config->format_named && format > FORMAT_TABLE &&
	    (subcommand_specs[config->subcommand].formats & 1U << format))
		log_note("%s will hold a table; for %s, add --format %s", config->output, dot + 1,
			 format_name(format));
}

static void note_lack_of_delays(const struct config *config)
{
	unsigned int named = config->scope.classes & ~config->optional_classes;

	if ((config->subcommand == CMD_LATENCY || config->slower_names_delay) &&
	    config->scope.classes != ALL_CLASSES && !(named & classes_with(HAS_DELAY)))
		log_note("%s has no delay to measure; report and timehist show how long it ran",
			 class_name(__builtin_ctz(named)));
}

int config_parse(struct config *config, int argc, char **argv, bool on_terminal)
{
	const char *const *given = config->given;
	int err;

	*config = (struct config){ .slower = { UNKNOWN_NS, UNKNOWN_NS, UNKNOWN_NS } };
	err = arguments_parse(config, argc, argv);
	if (err || given[OPT_HELP] || given[OPT_VERSION] || given[OPT_LIST_FIELDS])
		return err;
	fill_defaults(config, on_terminal);
	err = check_subcommand(config) ?: check_contradictions(config);
	if (err)
		return err;
	note_misleading_extension(config);
	note_lack_of_delays(config);
	return 0;
}

void config_free(struct config *config)
{
	scope_free(&config->scope);
	texts_free(&config->sort);
	texts_free(&config->fields);
	texts_free(&config->fail_ifs);
}
