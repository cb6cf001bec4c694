/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses which of the kernel's rows give way when room is short, so that the busiest have some. */
#pragma once

#include "collect/row_reader.h"
#include "model/trim.h"

struct eviction {
	const struct scope *scope;
	work_filter *filter; /* or NULL */
	uint64_t scored_ns;
};

/*
 * Sets is_evicted in the least busy rows, and first in those that the filter refuses, until a
 * quarter of the room will be free. A heavy work keeps its rows. Gives how many it chose.
 */
size_t eviction_choose(struct eviction *eviction, struct row_reader *reader, uint64_t nr_committed,
		       uint64_t now_ns);
