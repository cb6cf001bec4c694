// SPDX-License-Identifier: GPL-2.0
#include "cli/take.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "cli/values.h"
#include "collect/collector.h"
#include "util/base.h"
#include "view/filter.h"
#include "view/label.h"

#define MIN_INTERVAL_NS NS_PER_MS

static int take_each(struct config *config, enum option_id id, const char *list,
		     int (*take_word)(struct config *config, char *word))
{
	struct texts words = { 0 };
	int err = 0;

	if (!parse_list(list, &words))
		err = log_fail(-EINVAL, "--%s was given an empty list", option_specs[id].name);
	for (size_t i = 0; i < words.count && !err; i++)
		err = take_word(config, words.items[i]);
	texts_free(&words);
	return err;
}

static int fail_choice(enum option_id id, const char *what, const char *word)
{
	char *choices = option_choices(&option_specs[id]);

	log_note("unknown %s '%s'; choose from %s", what, word, choices);
	free(choices);
	return -EINVAL;
}

static int take_class(struct config *config, char *word)
{
	int class = class_find(word);
	unsigned int required = 0, optional = 0;

	if (!strcasecmp(word, "all"))
		optional = ALL_CLASSES;
	else if (class < 0)
		return fail_choice(OPT_KWORK, "class", word);
	else
		required = CLASS_BIT(class);
	if (class == CLASS_IRQ)
		optional = CLASS_BIT(CLASS_IRQ_THREAD);
	config->optional_classes |= optional & ~config->scope.classes;
	config->optional_classes &= ~required;
	config->scope.classes |= required | optional;
	config->classes_named = true;
	return 0;
}

int take_classes(struct config *config, const char *list)
{
	return take_each(config, OPT_KWORK, list, take_class);
}

int take_cpus(struct config *config, const char *list)
{
	int err = cpus_parse(&config->scope.cpus, list);

	if (err == -ERANGE)
		return log_fail(-EINVAL, "-C %s: no machine has a CPU above %d", list,
				MAX_CPUS - 1);
	return err ? log_fail(-EINVAL, "-C: '%s' is not a list of CPUs, such as 0,2-5", list) : 0;
}

int take_name(struct config *config, const char *glob)
{
	if (config->scope.names.count == MAX_NAMES)
		return log_fail(-EINVAL, "-n can be given at most %d times; try a glob", MAX_NAMES);
	texts_add(&config->scope.names, glob);
	return 0;
}

static int take_pid(struct config *config, char *word)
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

int take_pids(struct config *config, const char *list)
{
	return take_each(config, OPT_PID, list, take_pid);
}

int take_cgroup(struct config *config, const char *path)
{
	config->scope.cgroup = xstrdup(path);
	return 0;
}

static int take_time(const char *option, const char *text, uint64_t bare_unit_ns, uint64_t *ns)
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

int take_duration(struct config *config, const char *time)
{
	int err = take_time("-d", time, NS_PER_S, &config->duration_ns);

	if (!err && !config->duration_ns)
		return log_fail(-EINVAL,
				"-d must be more than zero; leave it out to run until Ctrl-C");
	return err;
}

int take_interval(struct config *config, const char *time)
{
	int err = take_time("-I", time, 0, &config->interval_ns);

	if (!err && config->interval_ns < MIN_INTERVAL_NS)
		return log_fail(-EINVAL, "-I must be at least 1ms");
	return err;
}

int take_count(struct config *config, const char *number)
{
	if (parse_number(number, 1, UINT64_MAX, &config->count))
		return log_fail(-EINVAL, "-c: '%s' is not a number of reports, from 1 up", number);
	return 0;
}

static int take_key(struct config *config, char *word)
{
	unsigned int key = by_find(word);

	config->scope.by |= key;
	return key ? 0 : fail_choice(OPT_BY, "--by key", word);
}

int take_by(struct config *config, const char *list)
{
	return take_each(config, OPT_BY, list, take_key);
}

static int take_sort_key(struct config *config, char *word)
{
	texts_add(&config->sort, word);
	return 0;
}

int take_sort(struct config *config, const char *list)
{
	return take_each(config, OPT_SORT, list, take_sort_key);
}

static int take_field(struct config *config, char *word)
{
	texts_add(&config->fields, word);
	return 0;
}

int take_fields(struct config *config, const char *list)
{
	return take_each(config, OPT_FIELDS, list, take_field);
}

static int take_counter(struct config *config, char *word)
{
	struct texts *counters = &config->scope.counters;

	for (char *at = word; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	for (size_t i = 0; i < counters->count; i++)
		if (!strcmp(counters->items[i], word))
			return 0;
	if (counters->count == MAX_COUNTERS)
		return log_fail(-EINVAL, "--counters takes at most %d counters", MAX_COUNTERS);
	texts_add(counters, word);
	return 0;
}

int take_counters(struct config *config, const char *list)
{
	return take_each(config, OPT_COUNTERS, list ? list : "cycles,instructions", take_counter);
}

static int take_threshold(struct config *config, char *text)
{
	struct thresholds *slower = &config->slower;
	char *time = strchr(text, ':');
	struct texts figure = { 0 };
	uint64_t *ns = NULL;
	int err;

	if (!time) {
		err = take_time("--slower", text, 0, &slower->cpu_ns);
		slower->delay_ns = slower->cpu_ns;
		return err;
	}
	*time++ = '\0';
	if (parse_list(text, &figure) == 1) {
		if (!strcasecmp(figure.items[0], "cpu"))
			ns = &slower->cpu_ns;
		else if (!strcasecmp(figure.items[0], "run"))
			ns = &slower->run_ns;
		else if (!strcasecmp(figure.items[0], "delay"))
			ns = &slower->delay_ns;
	}
	texts_free(&figure);
	config->slower_names_delay |= ns == &slower->delay_ns;
	if (!ns)
		return log_fail(-EINVAL,
				"--slower: unknown figure '%s'; choose from cpu, run, delay", text);
	return take_time("--slower", time, 0, ns);
}

int take_slower(struct config *config, const char *threshold)
{
	char *copy = xstrdup(threshold);
	int err = take_threshold(config, copy);

	free(copy);
	return err;
}

int take_format(struct config *config, const char *name)
{
	for (enum format format = 0; format < NR_FORMATS; format++) {
		if (!strcasecmp(name, format_name(format))) {
			config->format = format;
			return 0;
		}
	}
	return fail_choice(OPT_FORMAT, "format", name);
}

int take_fail_if(struct config *config, const char *expression)
{
	texts_add(&config->fail_ifs, expression);
	return 0;
}

int take_max_rows(struct config *config, const char *number)
{
	uint64_t rows;

	if (parse_number(number, MIN_ROWS, MAX_ROWS, &rows))
		return log_fail(-EINVAL, "--max-rows: '%s' is not a number from %d to %d", number,
				MIN_ROWS, MAX_ROWS);
	config->max_rows = rows;
	return 0;
}
