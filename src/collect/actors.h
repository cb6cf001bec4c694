/* SPDX-License-Identifier: GPL-2.0 */
/* From the ids that the hooks give sources and holders, to works that have nothing but a blame. */
#pragma once

#include "collect/names.h"

struct actors {
	struct names *names;
	struct known_actor *sources;
	struct known_actor *holders;
};

/* Each is NULL for id 0 or one that the kernel has forgotten, and is valid until its next call. */
const struct work *actors_source(struct actors *actors, uint64_t id);
const struct work *actors_holder(struct actors *actors, uint64_t id);

void actors_free(struct actors *actors);
