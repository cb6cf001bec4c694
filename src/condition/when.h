/* SPDX-License-Identifier: GPL-2.0 */
/* --when: conditions that choose which intervals are written. */
#pragma once

#include "cli/config.h"
#include "condition/condition.h"

struct when {
	struct condition *conditions;
	unsigned int *found; /* for each, the FOUND_* bits of all intervals so far */
	size_t count;
};

/* Reports wrong usage, as -EINVAL. Call when_close() either way. */
int when_open(struct when *when, const struct config *config, const struct scope *scope);
void when_close(struct when *when);

/* Whether any condition holds, or there is none. */
bool when_holds(struct when *when, const struct view *view);

/* A work that never ran is no error, but its name may have been misspelled. */
void when_note_unmatched(const struct when *when);
