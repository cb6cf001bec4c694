// SPDX-License-Identifier: GPL-2.0
#include "condition/parse.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/values.h"
#include "util/base.h"
#include "util/text.h"
#include "view/column_name.h"
#include "view/filter.h"

#define SIGNS "<>=!"
#define EXAMPLE "'softirq/NET_RX:delay.p99>500us'"

/* Cuts the text at its last operator, since a name may hold one too. Gives the rest, or NULL. */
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
		return log_fail(-EINVAL, "%s: no class is called '%s'; see --help",
				condition->quoted, text);
	condition->classes = CLASS_BIT(class) | companion_classes(CLASS_BIT(class));
	if (!(condition->classes & scope->classes))
		return log_fail(-EINVAL, "%s: the report has no %s rows; select them with -k",
				condition->quoted, class_name(class));
	return 0;
}

static int parse_figure(struct condition *condition, const char *name, const struct scope *scope,
			bool bare_is_delay)
{
	struct column *column = &condition->column;

	if (column_find(column, name, scope, bare_is_delay) || column->unit == UNIT_TEXT)
		return log_fail(-EINVAL, "%s: no figure is called '%s'; see --list-fields",
				condition->quoted, name);
	if ((column->flags & COLUMN_OF_DELAY) &&
	    !(condition->classes & classes_with(HAS_DELAY) & scope->classes))
		return log_fail(-EINVAL, "%s: such work has no delay; try run.max",
				condition->quoted);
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
		return log_fail(-EINVAL, "%s: '%s' is not a number", condition->quoted, text);
	}
	if (parse_time(text, 0, &ns))
		return log_fail(-EINVAL, "%s: '%s' is not a time with a unit, such as 500us",
				condition->quoted, text);
	condition->limit = ns;
	return 0;
}

int condition_parse(struct condition *condition, const char *option, const char *typed,
		    const struct scope *scope, bool bare_is_delay)
{
	char *pieces = xstrdup(typed);
	char *limit, *colon;
	int err = 0;

	*condition = (struct condition){
		.quoted = xasprintf("%s '%s'", option, typed),
		.pieces = pieces,
		.classes = ALL_CLASSES,
		.glob = "*",
	};
	limit = cut_operator(pieces, &condition->holds_if);
	if (!limit)
		return log_fail(-EINVAL, "%s compares nothing: write it in quotes, as in %s",
				condition->quoted, EXAMPLE);
	colon = strrchr(pieces, ':');
	if (colon) {
		*colon = '\0';
		err = parse_works(condition, pieces, scope);
	}
	if (!err)
		err = parse_figure(condition, text_trim(colon ? colon + 1 : pieces), scope,
				   bare_is_delay);
	return err ?: parse_limit(condition, text_trim(limit));
}

void condition_free(struct condition *condition)
{
	free(condition->quoted);
	free(condition->pieces);
}
