/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sums exact times by holder, and divides each holder's time among the stacks that it was seen in.
 */
#pragma once

#include "model/explanation.h"

/* A zeroed one is empty. */
struct shares {
	struct share *all;
	uint64_t total_ns;
};

/*
 * Time with this value for its run adds to the count of runs, unless it follows more of the same.
 */
#define NO_RUN 0

void shares_add(struct shares *shares, const struct source *holder, uint64_t ns, uint64_t run);

/* A sample only weighs. It is ignored if its holder has had no time. */
void shares_sample(struct shares *shares, const struct source *holder, const char *stack,
		   uint64_t weight);

/* Adds an entry whose stack is known exactly. */
void shares_put(struct shares *shares, const struct profile_entry *entry);

/*
 * Moves all into one figure of a profile. What they lack of width_ns is NOT_RECORDED.
 */
void shares_finish(struct shares *shares, struct profile **profile, enum profile_figure figure,
		   uint64_t width_ns);
