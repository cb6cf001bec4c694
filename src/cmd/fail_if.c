// SPDX-License-Identifier: GPL-2.0
#include "cmd/fail_if.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/values.h"
#include "cmd/cmd.h"
#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/filter.h"
#include "view/label.h"
#include "view/units.h"

#define SIGNS "<>=!"
#define EXAMPLE "'softirq/NET_RX:delay.p99>500us'"

/* How a figure stands to the limit. An operator is the set of these for which it holds. */
enum {
	BELOW = 1 << 0,
	EQUAL = 1 << 1,
	ABOVE = 1 << 2,
};

/* [[CLASS/]NAME:]FIGURE OPERATOR LIMIT */
struct condition {
	const char *typed;
	char *pieces; /* a copy of that, cut up */
	unsigned int classes;
	const char *glob;
	struct column column;
	unsigned int holds_if;
	long double limit;
	bool found_work;
	bool found_figure;
};

struct fail_if {
	struct condition *conditions;
	size_t nr_conditions;
	bool in_intervals;
	bool held;
};

/* Names may hold any sign, so it is the last that counts. Gives what follows it, or NULL. */
static char *cut_operator(char *text, unsigned int *holds_if)
{
	static const struct {
		const char *sign;
		unsigned int holds_if;
	} operators[] = {
		{ "<", BELOW },		 { "<=", BELOW | EQUAL }, { ">", ABOVE },
		{ ">=", ABOVE | EQUAL }, { "=", EQUAL },	  { "==", EQUAL },
		{ "!=", BELOW | ABOVE },
	};
	char *end = text + strlen(text), *start;

	while (end > text && !strchr(SIGNS, end[-1]))
		end--;
	for (start = end; start > text && strchr(SIGNS, start[-1]);)
		start--;
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		size_t length = strlen(operators[i].sign);

		if (start + length == end && !strncmp(start, operators[i].sign, length)) {
			*holds_if = operators[i].holds_if;
			*start = '\0';
			return end;
		}
	}
	return NULL;
}

static int parse_works(struct condition *condition, char *text, const struct scope *scope)
{
	char *slash = strchr(text, '/');
	int class;

	condition->glob = text_trim(slash ? slash + 1 : text);
	if (!*condition->glob)
		condition->glob = "*";
	if (!slash)
		return 0;
	*slash = '\0';
	text = text_trim(text);
	if (!strcmp(text, "*"))
		return 0;
	class = class_find(text);
	if (class < 0)
		return log_fail(-EINVAL, "--fail-if '%s': no class is called '%s'; see --help",
				condition->typed, text);
	condition->classes = CLASS_BIT(class) | companion_classes(CLASS_BIT(class));
	if (!(condition->classes & scope->classes))
		return log_fail(-EINVAL,
				"--fail-if '%s': the report has no %s rows; select them with -k",
				condition->typed, class_name(class));
	return 0;
}

static int parse_figure(struct condition *condition, const char *name, const struct config *config,
			const struct scope *scope)
{
	struct column *column = &condition->column;

	if (column_find(column, name, scope, config->subcommand == CMD_LATENCY) ||
	    column->unit == UNIT_TEXT)
		return log_fail(-EINVAL,
				"--fail-if '%s': no figure is called '%s'; see --list-fields",
				condition->typed, name);
	if (column->of_delay && !(condition->classes & classes_with(HAS_DELAY) & scope->classes))
		return log_fail(-EINVAL, "--fail-if '%s': such work has no delay; try run.max",
				condition->typed);
	return column_check(column, scope);
}

/* A number as the table shows it: "12", "8.3k", "2.5 %". */
static bool parse_amount(char *text, enum unit unit, long double *amount)
{
	static const char scales[] = "KMG";
	char *rest;
	const char *scale;

	if (text[strspn(text, "0123456789.kKmMgG% \t")])
		return false;
	/* As precise as the figure is, or one that is right on the limit would not equal it. */
	*amount = unit == UNIT_PERCENT ? strtod(text, &rest) : strtold(text, &rest);
	if (rest == text || !isfinite(*amount))
		return false;
	rest = text_trim(rest);
	if (!*rest || unit == UNIT_PERCENT)
		return !*rest || !strcmp(rest, "%");
	scale = strchr(scales, toupper(*rest));
	if (!scale || rest[1])
		return false;
	*amount = roundl(*amount * powl(1000, scale - scales + 1));
	return true;
}

static int parse_limit(struct condition *condition, char *text)
{
	enum unit unit = condition->column.unit;
	uint64_t ns;

	if (unit != UNIT_NS && unit != UNIT_INSTANT) {
		if (parse_amount(text, unit, &condition->limit))
			return 0;
		return log_fail(-EINVAL, "--fail-if '%s': '%s' is not a number", condition->typed,
				text);
	}
	if (parse_time(text, 0, &ns))
		return log_fail(-EINVAL,
				"--fail-if '%s': '%s' is not a time with a unit, such as 500us",
				condition->typed, text);
	condition->limit = ns;
	return 0;
}

static int parse_condition(struct condition *condition, const char *typed,
			   const struct config *config, const struct scope *scope)
{
	char *pieces = xstrdup(typed);
	char *limit, *colon;
	int err = 0;

	*condition = (struct condition){
		.typed = typed,
		.pieces = pieces,
		.classes = ALL_CLASSES,
		.glob = "*",
	};
	limit = cut_operator(pieces, &condition->holds_if);
	if (!limit)
		return log_fail(-EINVAL,
				"--fail-if '%s' compares nothing: write it in quotes, as in %s",
				typed, EXAMPLE);
	colon = strrchr(pieces, ':');
	if (colon) {
		*colon = '\0';
		err = parse_works(condition, pieces, scope);
	}
	if (!err)
		err = parse_figure(condition, text_trim(colon ? colon + 1 : pieces), config, scope);
	return err ?: parse_limit(condition, text_trim(limit));
}

int fail_if_open(struct fail_if **fail_if, const struct config *config, const struct scope *scope)
{
	struct fail_if *fresh = xcalloc(1, sizeof(*fresh));
	int err = 0;

	fresh->in_intervals = config->interval_ns;
	for (size_t i = 0; i < config->fail_ifs.count && !err; i++)
		err = parse_condition(APPEND(fresh->conditions, fresh->nr_conditions),
				      config->fail_ifs.items[i], config, scope);
	if (err)
		fail_if_close(fresh);
	*fail_if = err ? NULL : fresh;
	return err;
}

/* "softirq/NET_RX, CPU 2, task nginx:812 has delay.p99 1.2 ms" */
static void tell(const struct fail_if *fail_if, const struct condition *condition,
		 const struct view *view, const struct line *line)
{
	char *label = label_work(line->row->work);
	char *keys = describe_keys(line->row, view->interval.scope.by);
	char *value = column_format(&condition->column, view, line);
	char *text = xasprintf("--fail-if '%s' held: %s/%s%s has %s %s", condition->typed,
			       class_name(line->row->work->class), label, keys,
			       condition->column.name, value);
	char *shown;

	if (fail_if->in_intervals)
		text_append(&text, " in the interval from %s",
			    format_date(NUMBER_BUFFER, view->interval.start_unix_ns));
	/* A newline in a name must not begin a line. */
	shown = text_printable(text);
	log_note("%s", shown);
	free(shown);
	free(text);
	free(value);
	free(keys);
	free(label);
}

static bool holds(struct condition *condition, const struct view *view, const struct line *line)
{
	const struct work *work = line->row->work;
	long double value;

	if (line->kind == LINE_OWN || !(condition->classes & CLASS_BIT(work->class)) ||
	    (strcmp(condition->glob, "*") != 0 && !filter_matches(condition->glob, work)))
		return false;
	condition->found_work = true;
	value = column_number(&condition->column, view, line);
	if (isnan(value))
		return false;
	condition->found_figure = true;
	if (value == condition->limit)
		return condition->holds_if & EQUAL;
	return condition->holds_if & (value < condition->limit ? BELOW : ABOVE);
}

void fail_if_test(struct fail_if *fail_if, const struct view *view)
{
	for (size_t i = 0; i < fail_if->nr_conditions; i++) {
		for (size_t k = 0; k < view->nr_lines; k++) {
			if (!holds(&fail_if->conditions[i], view, &view->lines[k]))
				continue;
			tell(fail_if, &fail_if->conditions[i], view, &view->lines[k]);
			fail_if->held = true;
		}
	}
}

int fail_if_verdict(const struct fail_if *fail_if)
{
	int verdict = fail_if->held ? EXIT_FAIL_IF : 0;

	for (size_t i = 0; i < fail_if->nr_conditions; i++) {
		const struct condition *condition = &fail_if->conditions[i];

		if (!condition->found_work)
			verdict = log_fail(
				-ENOENT,
				"--fail-if '%s' matched no work: check the name against the report",
				condition->typed);
		else if (!condition->found_figure)
			verdict = log_fail(
				-ENODATA,
				"--fail-if '%s' was never tested: no work that it matched has a %s",
				condition->typed, condition->column.name);
	}
	return verdict;
}

void fail_if_close(struct fail_if *fail_if)
{
	if (!fail_if)
		return;
	for (size_t i = 0; i < fail_if->nr_conditions; i++)
		free(fail_if->conditions[i].pieces);
	free(fail_if->conditions);
	free(fail_if);
}
