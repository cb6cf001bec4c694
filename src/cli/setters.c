// SPDX-License-Identifier: GPL-2.0
#include "cli/setters.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/choices.h"
#include "cli/values.h"
#include "format/formats.h"
#include "util/base.h"
#include "util/text.h"
#include "view/filter.h"

#define MIN_INTERVAL_NS NS_PER_MS

static int find_choice(choice_fn *choice, const char *what, const char *word)
{
	int index = choices_find(choice, word);
	char *choices;

	if (index >= 0)
		return index;
	choices = choices_list(choice);
	log_note("unknown %s '%s'; choose from %s", what, word, choices);
	free(choices);
	return -EINVAL;
}

int set_class(struct config *config, const char *name)
{
	int class = find_choice(class_choice, "class", name);
	unsigned int required = 0, optional = ALL_CLASSES;

	if (class < 0)
		return class;
	if (class < NR_CLASSES) {
		required = CLASS_BIT(class);
		optional = companion_classes(required);
	}
	config->optional_classes |= optional & ~config->scope.classes;
	config->optional_classes &= ~required;
	config->scope.classes |= required | optional;
	config->classes_named = true;
	return 0;
}

int set_cpus(struct config *config, const char *list)
{
	int err = cpus_parse(&config->scope.cpus, list);

	if (err == -ERANGE)
		return log_fail(-EINVAL, "-C %s: no machine has a CPU above %d", list,
				MAX_CPUS - 1);
	return err ? log_fail(-EINVAL, "-C: '%s' is not a list of CPUs, such as 0,2-5", list) : 0;
}

int set_name(struct config *config, const char *glob)
{
	if (config->scope.names.count == MAX_NAMES)
		return log_fail(-EINVAL, "-n can be given at most %d times; try a glob", MAX_NAMES);
	if (strchr(glob, ','))
		log_note("-n '%s' is one name, comma and all; for several, repeat -n", glob);
	texts_add(&config->scope.names, glob);
	return 0;
}

int set_pid(struct config *config, const char *word)
{
	struct scope *scope = &config->scope;
	uint64_t pid;

	if (parse_number(word, 0, INT_MAX, &pid))
		return log_fail(-EINVAL, "-p: '%s' is not a process id", word);
	if (scope->nr_pids == MAX_PIDS)
		return log_fail(-EINVAL, "-p takes at most %d processes; try --cgroup", MAX_PIDS);
	*APPEND(scope->pids, scope->nr_pids) = (int)pid;
	return 0;
}

int set_cgroup(struct config *config, const char *path)
{
	config->scope.cgroup = xstrdup(path);
	return 0;
}

static int set_time(const char *option, const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
	switch (parse_time(text, bare_unit_ns, ns)) {
	case 0:
		return 0;
	case -EDOM:
		return log_fail(-EINVAL, "%s %s needs a unit: write %sms or %ss", option, text,
				text, text);
	case -ERANGE:
		return log_fail(-EINVAL, "%s %s is too long", option, text);
	default:
		if (text[0] == '-')
			return log_fail(-EINVAL, "%s %s: a time cannot be negative", option, text);
		return log_fail(-EINVAL, "%s: '%s' is not a time, such as 1.5s, 200ms or 2m",
				option, text);
	}
}

int set_duration(struct config *config, const char *time)
{
	int err = set_time("-d", time, NS_PER_S, &config->duration_ns);

	if (!err && !config->duration_ns)
		return log_fail(-EINVAL,
				"-d must be more than zero; leave it out to run until Ctrl-C");
	return err;
}

int set_interval(struct config *config, const char *time)
{
	int err = set_time("-I", time, 0, &config->interval_ns);

	if (!err && config->interval_ns < MIN_INTERVAL_NS)
		return log_fail(-EINVAL, "-I must be at least 1ms");
	return err;
}

int set_count(struct config *config, const char *number)
{
	if (parse_number(number, 1, UINT64_MAX, &config->count))
		return log_fail(-EINVAL, "-c: '%s' is not a number of reports or lines, from 1 up",
				number);
	return 0;
}

int set_key(struct config *config, const char *name)
{
	int key = find_choice(key_choice, "--by key", name);

	if (key < 0)
		return key;
	config->by_none |= key == NR_BY_KEYS;
	config->scope.by |= (1U << key) & BY_ALL;
	return 0;
}

int set_task_unit(struct config *config, const char *name)
{
	int index = find_choice(task_unit_name, "--tasks unit", name);

	config->scope.tasks = TASKS_COMM + MAX(index, 0);
	return MIN(index, 0);
}

int set_cgroup_depth(struct config *config, const char *number)
{
	uint64_t depth;

	if (parse_number(number, 1, MAX_CGROUP_LEVELS, &depth))
		return log_fail(-EINVAL, "--cgroup-depth: '%s' is not a number from 1 to %d",
				number, MAX_CGROUP_LEVELS);
	config->scope.cgroup_depth = depth;
	return 0;
}

int set_top(struct config *config, const char *number)
{
	uint64_t rows = SIZE_MAX;

	if (!text_same_word(number, "all") && parse_number(number, 1, SIZE_MAX, &rows))
		return log_fail(-EINVAL,
				"--top: '%s' is neither a number of rows, from 1 up, nor all",
				number);
	config->top = rows;
	return 0;
}

int set_sort_key(struct config *config, const char *name)
{
	texts_add(&config->sort, name);
	return 0;
}

int set_field(struct config *config, const char *name)
{
	texts_add(&config->fields, name);
	return 0;
}

int set_counter(struct config *config, const char *name)
{
	struct texts *counters = &config->scope.counters;

	for (size_t i = 0; i < counters->count; i++)
		if (!strcasecmp(counters->items[i], name))
			return 0;
	if (counters->count == MAX_COUNTERS)
		return log_fail(-EINVAL, "--counters takes at most %d counters", MAX_COUNTERS);
	texts_add(counters, name);
	for (char *at = counters->items[counters->count - 1]; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return 0;
}

int set_figure(struct config *config, const char *name)
{
	int figure = find_choice(profile_figure_name, "figure", name);

	config->figure = MAX(figure, 0);
	return MIN(figure, 0);
}

int set_rate(struct config *config, const char *number)
{
	if (parse_number(number, 1, MAX_RATE_HZ, &config->scope.sampling.rate_hz))
		return log_fail(-EINVAL, "--rate: '%s' is not a number from 1 to %d", number,
				MAX_RATE_HZ);
	return 0;
}

/* The collector knows the events, and checks the name. */
int set_event(struct config *config, const char *name)
{
	char *event = config->scope.sampling.event;

	if (snprintf(event, EVENT_NAME_LEN, "%s", name) >= EVENT_NAME_LEN || !*name)
		return log_fail(-EINVAL, "-e: '%s' is not an event, such as cycles", name);
	for (; *event; event++)
		*event = (char)tolower((unsigned char)*event);
	return 0;
}

static int set_threshold(struct config *config, const char *figure, const char *time)
{
	struct thresholds *slower = &config->slower;

	if (!strcasecmp(figure, "cpu"))
		return set_time("--slower", time, 0, &slower->cpu_ns);
	if (!strcasecmp(figure, "run"))
		return set_time("--slower", time, 0, &slower->run_ns);
	if (!strcasecmp(figure, "delay"))
		return set_time("--slower", time, 0, &slower->delay_ns);
	return log_fail(-EINVAL, "--slower: unknown figure '%s'; choose from cpu, run, delay",
			figure);
}

int set_slower(struct config *config, const char *threshold)
{
	const char *colon = strchr(threshold, ':');
	char *copy, *figure;
	int err;

	if (!colon)
		return set_threshold(config, "cpu", threshold)
			       ?: set_threshold(config, "delay", threshold);
	copy = xasprintf("%.*s", (int)(colon - threshold), threshold);
	figure = text_trim(copy);
	config->slower_names_delay |= !strcasecmp(figure, "delay");
	err = set_threshold(config, figure, colon + 1);
	free(copy);
	return err;
}

int set_format(struct config *config, const char *name)
{
	int format = find_choice(format_name, "format", name);

	if (format < 0)
		return format;
	if (config->format_named && config->format != format_at(format))
		return log_fail(-EINVAL, "%s and %s are different formats; choose one",
				config->format->name, format_name(format));
	config->format = format_at(format);
	config->format_named = true;
	return 0;
}

int set_fail_if(struct config *config, const char *expression)
{
	texts_add(&config->fail_ifs, expression);
	return 0;
}

int set_when(struct config *config, const char *expression)
{
	texts_add(&config->whens, expression);
	return 0;
}

int set_max_rows(struct config *config, const char *number)
{
	uint64_t rows;

	if (parse_number(number, MIN_ROWS, MAX_ROWS, &rows))
		return log_fail(-EINVAL, "--max-rows: '%s' is not a number from %d to %d", number,
				MIN_ROWS, MAX_ROWS);
	config->max_rows = rows;
	return 0;
}
