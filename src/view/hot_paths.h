/* SPDX-License-Identifier: GPL-2.0 */
/* A profile in a few lines: the functions that matter, each with the callers that it mostly had. */
#pragma once

#include "model/profile.h"

#define MAX_HOT_PATHS 8

struct hot_path {
	struct source holder; /* of a delay. Its name points into the profile. */
	char *stack;	      /* the function and its callers, as in struct blame; or NULL */
	bool is_spread;	      /* the time was in many small functions that this one called */
	uint64_t ns;
	uint64_t count; /* as in struct profile_entry */
};

/* No time is in two paths. The largest comes first. */
struct hot_paths {
	struct hot_path all[MAX_HOT_PATHS];
	size_t count;
	uint64_t rest_ns;
};

/*
 * Sums one figure of a fitted profile, which may be NULL, into paths of at least min_ns. A delay
 * has one path for each holder, with a stack if one function had most of that holder's time.
 */
struct hot_paths hot_paths_find(const struct profile *profile, enum profile_figure figure,
				uint64_t min_ns);
void hot_paths_free(struct hot_paths *paths);

/*
 * "ip_rcv <- net_rx_action", "asleep in rcu_barrier <- cleanup_net", "behind sh:99, in getpid".
 * Callers are added while they fit in the width, but the first always is. Free the text.
 */
char *hot_path_describe(const struct hot_path *path, enum profile_figure figure, int width);
