/* SPDX-License-Identifier: GPL-2.0 */
/* Merges the excerpts of many atoms, which may overlap, so that each CPU's slices appear once. */
#pragma once

#include "model/excerpt.h"

/* A zeroed one is empty. */
struct tracks {
	struct track *cpus;
	size_t nr_cpus;
	struct excerpt pending;
};

/* Adds the parts of its slices that lie where no earlier excerpt did. */
void tracks_add(struct tracks *tracks, const struct excerpt *excerpt);

/* Gives the pending slices, joined again and nested, to be freed. The names stay the tracks'. */
struct slice *tracks_join(struct tracks *tracks, size_t *count);

void tracks_free(struct tracks *tracks);
