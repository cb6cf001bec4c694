// SPDX-License-Identifier: GPL-2.0
#include "cli/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/choices.h"
#include "cli/options.h"
#include "format/formats.h"
#include "util/base.h"
#include "util/text.h"
#include "view/filter.h"

#define DEFAULT_SLOWER_NS NS_PER_MS
#define WHY_DURATION_NS (5 * NS_PER_S)

/* The first option that was given and that this subcommand does not take, or NULL. */
static const struct option_spec *unsupported_option(const struct config *config,
						    enum subcommand subcommand)
{
	for (enum option_id id = 0; id < NR_OPTIONS; id++)
		if (config->given[id] && !(option_specs[id].subcommands & CMD_BIT(subcommand)))
			return &option_specs[id];
	return NULL;
}

/* top samples from the start only if it is told how. Otherwise it waits for a key. */
static void fill_sampling(struct config *config)
{
	struct sampling *sampling = &config->scope.sampling;

	sampling->on = config->subcommand == CMD_PROFILE ||
		       (config->subcommand == CMD_TOP &&
			(config->given[OPT_RATE] || config->given[OPT_EVENT]));
	sampling->only_slow = sampling->on && config->given[OPT_SLOWER];
	sampling->slower = config->slower;
	if (config->subcommand != CMD_TIMEHIST)
		return;
	/* The flight recorder adds no interrupt unless it is told to. */
	sampling->on =
		config->given[OPT_PROFILE] || (config->format->flags & FORMAT_NEEDS_PROFILES);
	if (!config->given[OPT_RATE] && !config->given[OPT_EVENT])
		strcpy(sampling->event, AT_THE_TICK);
}

/* why turns on all that its rules can use. From a file it takes whatever that has. */
static void fill_why(struct config *config)
{
	if (config->input)
		return;
	config->optional_classes |= ALL_CLASSES & ~config->scope.classes;
	config->scope.classes = ALL_CLASSES;
	config->scope.by = BY_CPU | BY_TASK | BY_CGROUP | BY_SOURCE | BY_SOURCE_CGROUP;
	config->scope.sampling.on = true;
	if (!config->duration_ns && !config->command)
		config->duration_ns = WHY_DURATION_NS;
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
	if (config->count && !config->interval_ns && config->subcommand != CMD_TIMEHIST)
		config->interval_ns = NS_PER_S;
	if (!given[OPT_SLOWER])
		config->slower.cpu_ns = config->slower.delay_ns = DEFAULT_SLOWER_NS;
	fill_sampling(config);
	/* Pids would make series without end. */
	if (config->subcommand == CMD_SERVE && !config->scope.tasks)
		config->scope.tasks = TASKS_COMM;
	config->scope.delay = !given[OPT_NO_DELAY];
	config->histograms = given[OPT_HIST];
	config->stacks = given[OPT_CALL_GRAPH];
	config->output = given[OPT_OUTPUT];
	config->input = given[OPT_INPUT];
	config->listen = given[OPT_LISTEN] ?: DEFAULT_LISTEN;
	if (config->subcommand == CMD_WHY)
		fill_why(config);
}

static bool can_write(enum subcommand subcommand, const struct format *format)
{
	if (subcommand == CMD_TIMEHIST)
		return format->atom;
	if (subcommand == CMD_WHY)
		return format->flags & FORMAT_HAS_FINDINGS;
	if (subcommand == CMD_DIFF)
		return format->diff;
	return format->report &&
	       (subcommand == CMD_PROFILE || !(format->flags & FORMAT_NEEDS_PROFILES));
}

static int refuse_format(const struct config *config)
{
	char *choices = NULL;

	for (size_t i = 0; format_at(i); i++)
		if (can_write(config->subcommand, format_at(i)))
			text_append(&choices, "%s%s", choices ? ", " : "", format_name(i));
	log_note("%s cannot write %s; choose from %s", subcommand_specs[config->subcommand].name,
		 config->format->name, choices);
	free(choices);
	return -EINVAL;
}

static int refuse_fields(const struct config *config)
{
	char *names = NULL;

	for (size_t i = 0; format_at(i); i++)
		if (!(format_at(i)->flags & FORMAT_HAS_COLUMNS) &&
		    can_write(config->subcommand, format_at(i)))
			text_append(&names, "%s%s", names ? " and " : "", format_name(i));
	log_note("-F chooses columns, which %s do not have", names);
	free(names);
	return -EINVAL;
}

static int check_format_options(const struct config *config)
{
	unsigned int flags = config->format->flags;

	if (config->histograms && !(flags & FORMAT_DRAWS_BARS))
		return log_fail(
			-EINVAL,
			"-H draws histograms in a table only; json, html and prometheus always have them");
	if (config->given[OPT_FIELDS] && !(flags & FORMAT_HAS_COLUMNS))
		return refuse_fields(config);
	if (config->given[OPT_SORT] && !(flags & FORMAT_HAS_ORDER))
		return log_fail(-EINVAL, "%s has no order for -s to set", config->format->name);
	if (config->top && !(flags & FORMAT_HAS_ORDER))
		return log_fail(-EINVAL, "%s has no order for --top to take rows from",
				config->format->name);
	return 0;
}

static int check_subcommand(const struct config *config)
{
	const struct subcommand_spec *spec = &subcommand_specs[config->subcommand];
	const struct option_spec *unsupported = unsupported_option(config, config->subcommand);

	if (unsupported)
		return log_fail(
			-EINVAL, "%s does not take --%s; it is for %s", spec->name,
			unsupported->name,
			subcommand_specs[__builtin_ctz(unsupported->subcommands &
						       ~(CMD_BIT(CMD_TOP) | CMD_BIT(CMD_WHY)))]
				.name);
	if (config->command && !spec->runs_command)
		return log_fail(-EINVAL, "%s does not run a command", spec->name);
	if (!can_write(config->subcommand, config->format))
		return refuse_format(config);
	if (config->subcommand == CMD_DIFF && !config->files[1])
		return log_fail(-EINVAL, "diff needs two saved reports: kworkbpf diff A B");
	return 0;
}

static int check_contradictions(const struct config *config)
{
	const char *const *given = config->given;
	const struct scope *scope = &config->scope;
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
		{ no_delay && config->figure == PROFILE_DELAY,
		  "--of delay needs delays, which --no-delay turns off" },
		{ config->input && (given[OPT_RATE] || given[OPT_EVENT]),
		  "--rate and -e act while tracing, so not on -i" },
		{ config->subcommand == CMD_TIMEHIST && !scope->sampling.on &&
			  (given[OPT_RATE] || given[OPT_EVENT]),
		  "--rate and -e set how stacks are sampled; in timehist, add --profile" },
		{ given[OPT_PROFILE] && !(config->format->flags & FORMAT_EXPLAINS_ATOMS),
		  "--profile needs more than a line for each atom; choose table, json or trace" },
		{ given[OPT_DATE] && !(config->format->flags & FORMAT_IS_FOR_PEOPLE),
		  "--date is for the table; the other formats always have the date" },
		{ config->input && scope->sampling.only_slow,
		  "--slower acts while tracing, so not on profile -i" },
		{ (scope->by & BY_QUEUE) && !(scope->classes & CLASS_BIT(CLASS_WORKQUEUE)),
		  "--by queue sums workqueue items, which are not selected; add --workqueue" },
		{ (scope->by & BY_DEVICE) && !(scope->classes & LINE_CLASSES),
		  "--by device sums interrupt lines, which are not selected; add --irq" },
		{ config->by_none && scope->by, "--by none cannot be combined with other keys" },
		{ scope->cgroup_depth && !(scope->by & (BY_CGROUP | BY_SOURCE_CGROUP)) &&
			  !config->input && config->subcommand != CMD_TOP &&
			  config->subcommand != CMD_DIFF,
		  "--cgroup-depth sums the rows of --by cgroup or source-cgroup; add one of them" },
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
	int format = dot ? choices_find(format_name, dot + 1) : -ENOENT;

	if (!config->format_named && format >= 0 && format_at(format) != config->format &&
	    can_write(config->subcommand, format_at(format)))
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

	*config = (struct config){ .format = &table_format,
				   .slower = { UNKNOWN_NS, UNKNOWN_NS, UNKNOWN_NS } };
	err = arguments_parse(config, argc, argv);
	if (err || given[OPT_HELP] || given[OPT_VERSION] || given[OPT_LIST_FIELDS])
		return err;
	fill_defaults(config, on_terminal);
	err = check_subcommand(config);
	err = err ?: check_contradictions(config);
	err = err ?: check_format_options(config);
	if (err)
		return err;
	note_misleading_extension(config);
	note_lack_of_delays(config);
	return 0;
}
