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

struct feature {
	const char *subject; /* a class, or a thing such as "privileges" or "counters" */
	enum verdict verdict;
	char *detail; /* one line: what it gives, or what is missing and how to get it */
};

struct support {
	struct feature *features;
	size_t nr_features;
	bool can_trace; /* the default classes work */
};

void support_check(struct support *support);
void support_free(struct support *support);
