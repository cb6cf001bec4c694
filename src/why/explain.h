/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sentences that open a finding's work into its cause. Each says nothing if it knows nothing.
 */
#pragma once

#include "why/evidence.h"
#include "why/finding.h"

/* The stack with most of one figure of a fitted profile, to be freed, and its share; or NULL. */
char *hottest_stack(const struct profile *profile, enum profile_figure figure, double *fraction);

/* The part and the functions that took the group's CPU time. Sets the finding's stack. */
void explain_inside(const struct evidence *evidence, struct finding *finding,
		    const struct row *group);

/* How often the group ran, and for how long. */
void explain_rate(const struct evidence *evidence, struct finding *finding,
		  const struct row *group);

/* Who set the work off, and whom it took the CPU from. Sets the finding's origin. */
void explain_actors(const struct evidence *evidence, struct finding *finding);
