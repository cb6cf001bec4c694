// SPDX-License-Identifier: GPL-2.0
#include "model/counters.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

void counters_add(struct counters **sum, const struct counters *more)
{
	if (!*sum)
		*sum = xcalloc(1, sizeof(**sum));
	for (int i = 0; i < MAX_COUNTERS; i++) {
		(*sum)->of[i].raw += more->of[i].raw;
		(*sum)->of[i].enabled_ns += more->of[i].enabled_ns;
		(*sum)->of[i].running_ns += more->of[i].running_ns;
	}
}

void counters_free(struct counters *counters)
{
	free(counters);
}

int counter_find(const struct scope *scope, const char *name)
{
	for (size_t i = 0; i < scope->counters.count; i++) {
		const char *counter = scope->counters.items[i];

		if (text_same_word(counter, name) ||
		    (!strcmp(counter, "cpu-cycles") && text_same_word(name, "cycles")))
			return (int)i;
	}
	return -ENOENT;
}

uint64_t counter_scale(const struct counter *counter)
{
	unsigned __int128 scaled = (unsigned __int128)counter->raw * counter->enabled_ns;

	if (!counter_is_scaled(counter))
		return counter->raw;
	return MIN(scaled / counter->running_ns, UINT64_MAX);
}

bool counter_is_scaled(const struct counter *counter)
{
	return counter->running_ns && counter->running_ns < counter->enabled_ns;
}
