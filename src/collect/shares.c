// SPDX-License-Identifier: GPL-2.0
#include "collect/shares.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "util/base.h"

/* The smaller entries beyond these are summed, so that one atom's line stays short. */
#define MAX_ENTRIES 200

/* Equal names at two addresses are two shares, which a profile joins again. */
struct share_key {
	const char *name;
	int class;
	struct task task;
};

struct share {
	struct share_key key;
	struct source holder;
	uint64_t ns; /* to be divided among the samples */
	uint64_t count;
	uint64_t last_run;
	struct profile *samples;
	struct profile *exact;
	UT_hash_handle hh;
};

static struct share *find_share(struct shares *shares, const struct source *holder)
{
	struct share_key key;
	struct share *share;

	memset(&key, 0, sizeof(key));
	key.name = holder->work.name;
	key.class = holder->work.class;
	key.task = holder->task;
	HASH_FIND(hh, shares->all, &key, sizeof(key), share);
	if (!share) {
		share = xcalloc(1, sizeof(*share));
		share->key = key;
		share->holder = *holder;
		HASH_ADD(hh, shares->all, key, sizeof(key), share);
	}
	return share;
}

void shares_add(struct shares *shares, const struct source *holder, uint64_t ns, uint64_t run)
{
	struct share *share = find_share(shares, holder);

	share->ns += ns;
	shares->total_ns += ns;
	share->count += run != NO_RUN && run != share->last_run;
	share->last_run = run;
}

void shares_sample(struct shares *shares, const struct source *holder, const char *stack,
		   uint64_t weight)
{
	profile_weigh(&find_share(shares, holder)->samples, PROFILE_CPU,
		      &(struct profile_entry){ .stack = stack, .ns = weight, .samples = 1 });
}

void shares_put(struct shares *shares, const struct profile_entry *entry)
{
	profile_put(&find_share(shares, &entry->holder)->exact, PROFILE_CPU, entry);
	shares->total_ns += entry->ns;
}

/* The holder's runs are counted on its first entry. */
static void put_share(struct profile **all, struct share *share, const char *unsampled)
{
	if (!share->samples)
		profile_weigh(&share->samples, PROFILE_CPU,
			      &(struct profile_entry){ .stack = unsampled, .ns = 1 });
	profile_widen(&share->samples, PROFILE_CPU, share->ns);
	profile_fit(share->samples);
	if (share->exact)
		profile_add(&share->samples, share->exact);
	for_each_entry(sampled, share->samples, PROFILE_CPU) {
		struct profile_entry entry = *sampled;

		entry.holder = share->holder;
		entry.count += share->count;
		share->count = 0;
		profile_put(all, PROFILE_CPU, &entry);
	}
}

void shares_finish(struct shares *shares, struct profile **profile, enum profile_figure figure,
		   uint64_t width_ns)
{
	struct share *share = shares->all, *next;
	struct profile *all = NULL;
	size_t rank = 0;

	profile_widen(&all, PROFILE_CPU, 0);
	HASH_CLEAR(hh, shares->all);
	for (; share; share = next) {
		next = share->hh.next;
		put_share(&all, share, figure == PROFILE_CPU ? NOT_SAMPLED "\n" : NULL);
		profile_free(share->samples);
		profile_free(share->exact);
		free(share);
	}
	profile_fit(all);
	profile_widen(profile, figure, 0);
	for_each_entry(entry, all, PROFILE_CPU) {
		struct profile_entry other = { .stack = OTHER_NAME "\n", .ns = entry->ns };

		profile_put(profile, figure, rank++ < MAX_ENTRIES ? entry : &other);
	}
	if (width_ns > shares->total_ns)
		profile_put(profile, figure,
			    &(struct profile_entry){ .stack = NOT_RECORDED "\n",
						     .ns = width_ns - shares->total_ns });
	profile_free(all);
	profile_fit(*profile);
}
