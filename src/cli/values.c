// SPDX-License-Identifier: GPL-2.0
#include "cli/values.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

#define DIGITS "0123456789"

/* Far beyond any run, and far enough from 2^64 that adding it to a clock is safe. */
#define MAX_TIME_NS (1ULL << 62)

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, SPACES);
}

/* The length of the unit that follows a number, or 0 if the text is no unit. */
static uint64_t unit_ns(const char *text)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "\u00b5s", NS_PER_US },
		{ "\u03bcs", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "sec", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
		{ "d", 86400 * NS_PER_S },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		size_t length = strlen(units[i].name);

		if (!strncasecmp(text, units[i].name, length) && !*skip_spaces(text + length))
			return units[i].ns;
	}
	return 0;
}

int parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *ns)
{
	const char *start = skip_spaces(text);
	char *end;
	long double number = strtold(start, &end);
	const char *suffix = skip_spaces(end);
	uint64_t unit = *suffix ? unit_ns(suffix) : bare_unit_ns;

	/* strtold() also takes signs, exponents, hexadecimal and "inf". */
	if (end == start || end != start + strspn(start, DIGITS ".") || (*suffix && !unit))
		return -EINVAL;
	if (!unit && number > 0)
		return -EDOM;
	if (number * unit > MAX_TIME_NS)
		return -ERANGE;
	*ns = (uint64_t)(number * unit + 0.5L);
	return 0;
}

int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number)
{
	char *end;

	text = skip_spaces(text);
	if (!isdigit((unsigned char)*text))
		return -EINVAL;
	errno = 0;
	*number = strtoull(text, &end, 10);
	if (*skip_spaces(end))
		return -EINVAL;
	return errno || *number < min || *number > max ? -ERANGE : 0;
}

void parse_list(const char *text, struct texts *words)
{
	char *copy = xstrdup(text), *rest = copy, *word;

	while ((word = strsep(&rest, "," SPACES)))
		if (*word)
			texts_add(words, word);
	free(copy);
}
