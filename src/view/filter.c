// SPDX-License-Identifier: GPL-2.0
#include "view/filter.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "view/describe.h"

/* A name that was pasted from a table may have [ or * in it, so an exact match counts too. */
static bool text_matches(const char *glob, const char *text)
{
	return text && (!strcmp(glob, text) || !fnmatch(glob, text, FNM_CASEFOLD | FNM_NOESCAPE));
}

static bool description_matches(const char *glob, const struct work *work,
				char *(*describe)(const struct work *work))
{
	char *text = describe(work);
	bool matches = text_matches(glob, text);

	free(text);
	return matches;
}

bool filter_matches(const char *glob, const struct work *work)
{
	if (text_matches(glob, work->name) || text_matches(glob, work->queue) ||
	    text_matches(glob, work->device))
		return true;
	/* Only a pattern with such punctuation is tried on "eth0:41", so "*1" does not match. */
	return work->name && strpbrk(glob, ":( ") &&
	       (description_matches(glob, work, describe_work) ||
		description_matches(glob, work, describe_as_perf));
}

bool filter_work(const struct scope *scope, const struct work *work)
{
	if (!(scope->classes & CLASS_BIT(work->class)))
		return false;
	for (size_t i = 0; i < scope->names.count; i++) {
		const char *glob = scope->names.items[i];

		if (filter_matches(glob, work) || text_matches(glob, work->parent.name))
			return true;
	}
	/* A saved row without a name is a sum of works that have already passed this filter. */
	return !scope->names.count || !work->name;
}

unsigned int companion_classes(unsigned int classes)
{
	return (classes & CLASS_BIT(CLASS_IRQ) ? CLASS_BIT(CLASS_IRQ_THREAD) : 0) |
	       (classes & CLASS_BIT(CLASS_KTHREAD) ? CLASS_BIT(CLASS_THREAD) : 0);
}

unsigned int part_classes(const struct work *work)
{
	static const struct {
		enum work_class class;
		enum work_class part;
		const char *glob;
	} parents[] = {
		{ CLASS_SOFTIRQ, CLASS_TIMER, "TIMER" },
		{ CLASS_SOFTIRQ, CLASS_HRTIMER, "HRTIMER" },
		{ CLASS_SOFTIRQ, CLASS_TASKLET, "TASKLET" },
		{ CLASS_SOFTIRQ, CLASS_TASKLET, "HI" },
		{ CLASS_SOFTIRQ, CLASS_NAPI, "NET_RX" },
		{ CLASS_IRQ, CLASS_HRTIMER, "local_timer" },
		{ CLASS_IRQ, CLASS_HRTIMER, "arch_timer" },
		{ CLASS_IRQ, CLASS_IPI, "call_function*" },
		{ CLASS_IRQ, CLASS_IPI, "IPI" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parents); i++)
		if (work->class == parents[i].class && text_matches(parents[i].glob, work->name))
			return CLASS_BIT(parents[i].part);
	return 0;
}
