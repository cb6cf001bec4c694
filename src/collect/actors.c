// SPDX-License-Identifier: GPL-2.0
#include "collect/actors.h"

#include <bpf/bpf.h>
#include <uthash.h>

#include "util/base.h"

#define MAX_KNOWN 4096

struct known_actor {
	uint64_t id;
	const struct work *work;
	UT_hash_handle hh;
};

static void forget(struct known_actor **table)
{
	struct known_actor *known = *table;

	HASH_CLEAR(hh, *table);
	while (known) {
		struct known_actor *next = known->hh.next;

		work_release(known->work);
		free(known);
		known = next;
	}
}

static const struct work *recall(struct known_actor *table, uint64_t id)
{
	struct known_actor *known;

	HASH_FIND(hh, table, &id, sizeof(id), known);
	return known ? known->work : NULL;
}

/* Takes over the caller's reference. */
static const struct work *remember(struct known_actor **table, uint64_t id, const struct work *work)
{
	struct known_actor *known = xcalloc(1, sizeof(*known));

	if (HASH_COUNT(*table) >= MAX_KNOWN)
		forget(table);
	known->id = id;
	known->work = work;
	HASH_ADD(hh, *table, id, sizeof(known->id), known);
	return work;
}

/* A lookup takes no lock. */
static bool look_up(const struct bpf_map *map, uint64_t id, void *value)
{
	return !bpf_map_lookup_elem(bpf_map__fd(map), &id, value);
}

const struct work *actors_source(struct actors *actors, uint64_t id)
{
	const struct work *work = id ? recall(actors->sources, id) : NULL;
	struct actor source;

	if (work || !id || !look_up(actors->names->symbols.tracer->bpf->maps.actors, id, &source))
		return work;
	return remember(&actors->sources, id, names_source(actors->names, &source));
}

const struct work *actors_holder(struct actors *actors, uint64_t id)
{
	const struct work *work = id ? recall(actors->holders, id) : NULL;
	struct holder holder;

	if (work || !id || !look_up(actors->names->symbols.tracer->bpf->maps.holders, id, &holder))
		return work;
	return remember(&actors->holders, id, names_holder(actors->names, &holder));
}

void actors_free(struct actors *actors)
{
	forget(&actors->sources);
	forget(&actors->holders);
}
