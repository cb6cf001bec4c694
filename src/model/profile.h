/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile: the stacks that a row's figures, or one atom's, open into. It is a payload of a row.
 *
 * Each figure has an exact width, and entries that say how that time was spent. While a profile
 * is gathered and summed, an entry's time is only a weight. profile_fit() makes it a share.
 */
#pragma once

#include <stdint.h>

#include "model/work.h"

/* Stacks of one frame that stand for no function. */
#define NOT_SAMPLED "(not sampled)"
#define IN_USER_SPACE "(user)"
#define IN_TRACER "(kworkbpf)"

/* The innermost frame of a sleep that was not voluntary. */
#define PREEMPTED "(preempted)"

/* The outermost frame of a stack that was too deep to keep whole. */
#define STACK_CUT "(cut)"

enum profile_figure {
	PROFILE_CPU,
	PROFILE_SLEEP,
	PROFILE_DELAY,
	NR_PROFILE_FIGURES
};

struct profile_entry {
	struct source holder; /* only for a delay; zero if it is not known */
	const char *stack;    /* as in struct blame; or NULL */
	uint64_t ns;
	uint64_t samples;
	uint64_t count; /* of sleeps, or of a holder's runs; 0 if they were not counted */
};

struct profile {
	uint64_t width_ns[NR_PROFILE_FIGURES];
	struct profile_node *nodes[NR_PROFILE_FIGURES]; /* private: see for_each_entry() */
};

/* "cpu", "sleep" and "delay"; NULL past the last. */
const char *profile_figure_name(size_t figure);

/*
 * These allocate *profile if it is NULL. An entry is copied, or added to the one that has its
 * holder and stack. profile_put() is for time that is exact, and widens the figure by it;
 * profile_weigh() leaves the width alone.
 */
void profile_put(struct profile **profile, enum profile_figure figure,
		 const struct profile_entry *entry);
void profile_weigh(struct profile **profile, enum profile_figure figure,
		   const struct profile_entry *entry);
void profile_widen(struct profile **profile, enum profile_figure figure, uint64_t ns);
void profile_add(struct profile **sum, const struct profile *more);

/*
 * Scales each figure's entries so that they add up to its width exactly, and puts the largest
 * first. A width that has no entry gets one, NOT_SAMPLED. Every row of a view has been fitted.
 */
void profile_fit(struct profile *profile);

/* All of these allow a NULL profile, which is empty. */
void profile_clear(struct profile *profile, enum profile_figure figure);
void profile_free(struct profile *profile);
uint64_t profile_width_ns(const struct profile *profile, enum profile_figure figure);
uint64_t profile_samples(const struct profile *profile, enum profile_figure figure);
const struct profile_entry *profile_first(const struct profile *profile,
					  enum profile_figure figure);
const struct profile_entry *profile_next(const struct profile_entry *entry);

#define for_each_entry(entry, profile, figure)                                            \
	for (const struct profile_entry *entry = profile_first(profile, figure); (entry); \
	     (entry) = profile_next(entry))

#define for_each_figure(figure) \
	for (enum profile_figure figure = 0; (figure) < NR_PROFILE_FIGURES; (figure)++)
