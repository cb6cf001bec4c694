/* SPDX-License-Identifier: GPL-2.0 */
/* A finding: one trouble, with its measurements, in words and in figures. */
#pragma once

#include "model/interval.h"
#include "util/base.h"

#define MAX_FINDINGS 5

/* The rules stop at this many, so that no report can make them slow. They go worst first. */
#define MAX_CANDIDATES 64

enum finding_kind {
	FINDING_BUSY,
	FINDING_STORM,
	FINDING_STALLED,
	FINDING_STUCK,
	FINDING_STARVED,
	FINDING_SLEEPS,
	FINDING_SQUEEZED,
	FINDING_STOLEN,
};

/* It holds a reference to each. */
struct work_list {
	const struct work **all;
	size_t count;
};

void work_list_add(struct work_list *list, const struct work *work);

/* It holds a reference to each of its works. What it does not have is zero or NULL. */
struct finding {
	enum finding_kind kind;
	double score; /* how many times its threshold it is */
	const struct work *work;
	int cpu; /* or NO_CPU */

	double fraction;	   /* of one CPU's time */
	double rate;		   /* of atoms, each second */
	uint64_t ns;		   /* of a delay, of an age or of sleep */
	char *stack;		   /* where the work ran or slept, or where its holder was */
	const struct work *holder; /* as in struct maximum */
	const struct work *origin; /* see origin_of() */

	struct texts sentences; /* raw bytes, as are the command's */
	char *command;

	/* For telling whether another finding or a wait is the same trouble. */
	struct work_list related; /* other works that the same cause keeps busy */
	struct work_list raisers; /* the works that set off much of its work, or of those */
	uint64_t start_ns;	  /* of its delay */
	struct interval delayed;  /* a row for each group that waited because of it */
};

struct findings {
	struct finding *all;
	size_t count;
};

#define for_each_finding(each, findings)             \
	for (struct finding *each = (findings)->all; \
	     (each) && (each) < (findings)->all + (findings)->count; (each)++)

const char *finding_kind_name(enum finding_kind kind);

/* Appends a finding, which moves the others. The work may be NULL. */
struct finding *findings_add(struct findings *findings, enum finding_kind kind,
			     const struct work *work, double score);
void findings_remove(struct findings *findings, struct finding *finding);
void findings_sort(struct findings *findings); /* the worst first */
void findings_free(struct findings *findings);

/* Whether it is about this work's group, as its own or as a related one. */
bool finding_includes(const struct finding *finding, const struct work *work);

PRINTF_LIKE(2) void finding_say(struct finding *finding, const char *format, ...);

/* Its sentences as one paragraph. Free it. */
char *finding_text(const struct finding *finding);
