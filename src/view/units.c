// SPDX-License-Identifier: GPL-2.0
#include "view/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/base.h"

static char *format_with(char *buffer, uint64_t number, int decimals, const char *unit)
{
	stpcpy(strchr(format_fixed(buffer, number, decimals), '\0'), unit);
	return buffer;
}

/* Two or three digits: a decimal only below ten. The long product is exact, so it rounds once. */
static char *format_in(char *buffer, double number, const char *unit)
{
	int decimals = number < 9.95;

	return format_with(buffer, llrintl(number * (decimals ? 10.0L : 1.0L)), decimals, unit);
}

char *format_ns(char *buffer, uint64_t ns)
{
	if (ns < 1000)
		return format_with(buffer, ns, 0, " ns");
	/* Each limit is where rounding would give 1000. */
	if (ns < 999500)
		return format_in(buffer, (double)ns / NS_PER_US, " us");
	if (ns < 999500 * NS_PER_US)
		return format_in(buffer, (double)ns / NS_PER_MS, " ms");
	if (ns < 999500 * NS_PER_MS)
		return format_in(buffer, (double)ns / NS_PER_S, " s");
	if (ns < 7200 * NS_PER_S)
		return format_in(buffer, (double)ns / (60 * NS_PER_S), " min");
	return format_in(buffer, (double)ns / (3600 * NS_PER_S), " h");
}

char *format_scaled(char *buffer, double number)
{
	static const char *const suffixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t power = 0;

	for (; number >= 999.5 && power < ARRAY_SIZE(suffixes) - 1; power++)
		number /= 1000;
	if (!power && number == (int)number)
		return format_fixed(buffer, (int)number, 0);
	if (!power && number < 0.05)
		return format_percent(buffer, number);
	return format_in(buffer, number, suffixes[power]);
}

char *format_percent(char *buffer, double percent)
{
	if (percent > 0 && percent < 0.05)
		snprintf(buffer, NUMBER_LEN, "<0.1");
	else
		snprintf(buffer, NUMBER_LEN, "%.1f", percent);
	return buffer;
}

char *format_fixed(char *buffer, uint64_t number, int decimals)
{
	char digits[NUMBER_LEN], *at = buffer;
	int count = 0;

	/* Tables and timehist spend much time here, and printf() takes five times as long. */
	for (; number || count <= decimals; number /= 10)
		digits[count++] = (char)('0' + number % 10);
	while (count) {
		if (count == decimals)
			*at++ = '.';
		*at++ = digits[--count];
	}
	*at = '\0';
	return buffer;
}

char *format_instant(char *buffer, uint64_t ns)
{
	return format_fixed(buffer, ns / NS_PER_US, 6);
}

char *append_microseconds(char *buffer, uint64_t ns, const char *suffix)
{
	size_t length = strlen(buffer);

	snprintf(buffer + length, NUMBER_LEN - length, ".%06u%s",
		 (unsigned int)(ns % NS_PER_S / NS_PER_US), suffix);
	return buffer;
}

char *format_precise_date(char *buffer, uint64_t unix_ns)
{
	time_t seconds = (time_t)(unix_ns / NS_PER_S);
	struct tm date;

	strftime(buffer, NUMBER_LEN, "%FT%T", gmtime_r(&seconds, &date));
	return append_microseconds(buffer, unix_ns, "Z");
}

char *format_date(char *buffer, uint64_t unix_ns)
{
	char *point = strchr(format_precise_date(buffer, unix_ns), '.');

	memcpy(point + strlen(".000"), "Z", sizeof("Z"));
	return buffer;
}
