// SPDX-License-Identifier: GPL-2.0
#include "condition/when.h"

#include <stdlib.h>

#include "condition/parse.h"
#include "util/base.h"

int when_open(struct when *when, const struct config *config, const struct scope *scope)
{
	int err = 0;

	*when = (struct when){ .conditions = xcalloc(config->whens.count, sizeof(struct condition)),
			       .found = xcalloc(config->whens.count, sizeof(*when->found)) };
	for (size_t i = 0; i < config->whens.count && !err; i++)
		err = condition_parse(&when->conditions[when->count++], "--when",
				      config->whens.items[i], scope,
				      config->subcommand == CMD_LATENCY);
	return err;
}

void when_close(struct when *when)
{
	while (when->count)
		condition_free(&when->conditions[--when->count]);
	free(when->conditions);
	free(when->found);
}

bool when_holds(struct when *when, const struct view *view)
{
	bool holds = !when->count;

	for (size_t i = 0; i < when->count; i++) {
		struct texts findings = { 0 };
		unsigned int found = condition_test(&when->conditions[i], view, &findings);

		when->found[i] |= found;
		holds |= !!(found & FOUND_TRUE);
		texts_free(&findings);
	}
	return holds;
}

void when_note_unmatched(const struct when *when)
{
	for (size_t i = 0; i < when->count; i++)
		if (!(when->found[i] & FOUND_NAME))
			log_note("%s matched no work: check the name against a report",
				 when->conditions[i].quoted);
}
