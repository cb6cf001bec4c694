/* SPDX-License-Identifier: GPL-2.0 */
/* What this kernel and these privileges allow, found by trying: the facts behind "check". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum verdict {
	VERDICT_YES,
	VERDICT_PARTLY,
	VERDICT_NO,
};

struct finding {
	const char *subject; /* a class, or a thing such as "privileges" or "counters" */
	enum verdict verdict;
	char *detail; /* one line: what it gives, or what is missing and how to get it */
};

struct survey {
	struct finding *findings;
	size_t nr_findings;
	bool can_trace; /* the default classes work */
};

void survey_run(struct survey *survey);
void survey_free(struct survey *survey);
