/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When each waiting item was raised, by its address, in a set-associative table that never evicts.
 * An item whose set is full spills into others.
 *
 * An entry is written once by the raise and cleared by the entry, never updated, so an item can
 * have two: it may be cancelled, which has no tracepoint, and queued anew; and it may be queued
 * again just before its start is traced. The collector sweeps out those of cancelled items.
 */
#pragma once

#include "bpf/recorder.h"
#include "bpf/sources.h"

#define SPILL_SETS 24
#define REQUEUE_WINDOW_NS 20000

MAP(ARRAY, pending, __u32, struct pending_set, PENDING_SETS, BPF_F_MMAPABLE);
MAP(ARRAY, pending_sources, __u32, __u64, 1, 0); /* by way, when sources are wanted */

/*
 * A class's inspect program takes an entry's address, owner and hash. It returns whether the item
 * is really still queued, and describes it here.
 */
struct inspection inspection;

/* What an item says of itself as it starts. */
enum item_state {
	ITEM_IDLE,
	ITEM_CLAIMED, /* it will be queued again, which may or may not have been traced yet */
	ITEM_QUEUED,
};

INLINE __u64 pending_id(enum work_class class, __u64 address)
{
	return (address << 8 >> 8) | (__u64) class << CLASS_SHIFT;
}

INLINE struct pending *way_at(__u32 index)
{
	struct pending_set *set = element(&pending, index / PENDING_WAYS);

	return set ? &set->ways[bounded(index, PENDING_WAYS)] : NULL;
}

/*
 * The nth way in which to look for an item: its own set's, then those of sets chosen at random.
 * A fixed stride would not do, since an array of items fills a long run of sets.
 */
INLINE __u32 nth_way(__u64 id, __u32 n)
{
	__u32 set = n < PENDING_WAYS ? pending_home(id) : mix(mix(id, n / PENDING_WAYS), id) >> 48;

	return set % PENDING_SETS * PENDING_WAYS + n % PENDING_WAYS;
}

/*
 * A rival that lost its claim may take its mark back just after this, and so leave an id with no
 * time. An atomic here would cost every item. The collector frees such ways instead (waiting.c).
 */
INLINE void release(struct pending *way)
{
	ONCE(way->raised_ns) = 0;
	ONCE(way->id) = 0;
}

INLINE struct pending *way_found(__u64 found)
{
	return found ? way_at(found - 1) : NULL;
}

/* The nth way, plus one, if it has a newer entry of the item that is not after this time. */
SLOW_PATH __u64 newer_way(__u64 id, __u32 n, __u64 until_ns, __u64 found)
{
	__u32 index = nth_way(id, n);
	struct pending *way = way_at(index), *newest;
	__u64 raised_ns;

	if (!way || way->id != id)
		return found;
	raised_ns = ONCE(way->raised_ns);
	newest = way_found(found);
	return raised_ns > (newest ? newest->raised_ns : 0) && raised_ns <= until_ns ? index + 1
										     : found;
}

/* The way, plus one, of an item's newest entry that is not after this time; or 0. */
SLOW_PATH __u64 newest_way(__u64 id, __u64 until_ns)
{
	struct pending *home = way_at(nth_way(id, 0));
	__u64 found = 0;

#pragma nounroll
	for (__u32 n = 0; home && n < SPILL_SETS * PENDING_WAYS; n++) {
		if (n == PENDING_WAYS && !home->spilled)
			break;
		found = newer_way(id, n, until_ns, found);
	}
	return found;
}

#define ANY_TIME ((1ULL << 63) - 1)

/* Releases an item's entry from before this time, if it has one. */
INLINE void release_before(__u64 id, __u64 ns)
{
	struct pending *way = way_found(newest_way(id, ns - 1));

	if (way)
		release(way);
}

/* These two give the way that they have claimed, plus one; or 0. */
SLOW_PATH __u64 claim_nth_way(__u64 id, __u32 n, __u64 now_ns)
{
	struct pending *home = way_at(nth_way(id, 0));
	__u32 index = nth_way(id, n);
	struct pending *way = way_at(index);

	if (home && n == PENDING_WAYS)
		home->spilled = spill_stamp(now_ns);
	return way && try_claim(&way->id, 0, id) ? index + 1 : 0;
}

/* For an item whose set is not simply free. */
SLOW_PATH __u64 claim_any_way(__u64 id, __u64 now_ns)
{
	struct pending *way = way_found(newest_way(id, ANY_TIME));
	__u64 claimed = 0;

	if (way)
		release_before(id, way->raised_ns);
#pragma nounroll
	for (__u32 n = 0; !claimed && n < SPILL_SETS * PENDING_WAYS; n++)
		claimed = claim_nth_way(id, n, now_ns);
	return claimed;
}

INLINE bool may_hold(const struct pending_set *set, __u64 id)
{
	return set->ways[0].id == id || set->ways[1].id == id || set->ways[0].spilled;
}

/* A way, and its place in the table. */
struct place {
	struct pending *way; /* or NULL */
	__u32 index;
};

INLINE struct place place_found(__u64 found)
{
	return (struct place){ way_found(found), found - 1 };
}

INLINE struct place claim_place(__u64 id, __u64 now_ns)
{
	__u32 home = pending_home(id);
	struct pending_set *set = element(&pending, home);

	if (likely(set && !may_hold(set, id))) {
		if (likely(try_claim(&set->ways[0].id, 0, id)))
			return (struct place){ &set->ways[0], home * PENDING_WAYS };
		if (try_claim(&set->ways[1].id, 0, id))
			return (struct place){ &set->ways[1], home * PENDING_WAYS + 1 };
	}
	return place_found(claim_any_way(id, now_ns));
}

INLINE void put_pending(struct cpu_state *cpu, const struct pending *item, __u64 source_actor)
{
	struct place place = claim_place(item->id, item->raised_ns);

	if (unlikely(!place.way)) {
		COUNT_FAULT(cpu, delays);
		return;
	}
	place.way->owner = item->owner;
	place.way->hash = item->hash;
	place.way->check = item->check;
	if_unlikely(settings.source_wants) {
		__u64 *source = element(&pending_sources, place.index);

		if (source)
			*source = source_actor;
	}
	barrier();
	ONCE(place.way->raised_ns) = item->raised_ns;
	/* A task's raise is a wake-up or a switch, which have records of their own. */
	if_unlikely(is_recording() && item->raised_ns != FOUND_WAITING_NS &&
		    !class_has(item->id >> CLASS_SHIFT, IS_TASK))
		record_event(RECORD_RAISE, 0, 0, item->raised_ns);
}

/* Which of an item's entries is for the atom that starts now. Releases any that is older. */
SLOW_PATH __u64 choose_way(__u64 id, __u64 now_ns, __u32 state)
{
	__u64 found = newest_way(id, state == ITEM_QUEUED ? ANY_TIME : now_ns);
	struct pending *way = way_found(found);
	__u64 newest_ns, older;

	if (!way)
		return 0;
	newest_ns = way->raised_ns;
	older = newest_way(id, newest_ns - 1);
	if (state == ITEM_QUEUED ||
	    (state == ITEM_CLAIMED && older && now_ns - newest_ns < REQUEUE_WINDOW_NS))
		return older;
	way = way_found(older);
	if (way)
		release(way);
	return found;
}

INLINE struct place find_place(__u64 id, __u64 now_ns, enum item_state state)
{
	__u32 home = pending_home(id);
	struct pending_set *set = element(&pending, home);

	if (!set)
		return (struct place){};
	if (likely(state == ITEM_IDLE && !set->ways[0].spilled)) {
#pragma unroll
		for (int n = 0; n < PENDING_WAYS; n++) {
			struct pending *way = &set->ways[n];

			if (likely(way->id == id && set->ways[!n].id != id &&
				   way->raised_ns - 1 < now_ns))
				return (struct place){ way, home * PENDING_WAYS + n };
		}
	}
	return place_found(may_hold(set, id) ? choose_way(id, now_ns, state) : 0);
}

/* Takes an item's entry out of the table. The state must have been read after the clock. */
INLINE bool remove_pending(struct pending *item, __u64 *source_actor, __u64 now_ns,
			   enum item_state state)
{
	struct place place = find_place(item->id, now_ns, state);

	if (unlikely(!place.way))
		return false;
	*item = *place.way;
	if_unlikely(settings.source_wants) {
		__u64 *source = element(&pending_sources, place.index);

		if (source)
			*source_actor = *source;
	}
	barrier();
	release(place.way);
	return true;
}

/* For the classes that need to know nothing more of an item than when it was raised. */
INLINE void raise_item(struct cpu_state *cpu, enum work_class class, __u64 address, __u64 owner,
		       __u32 hash, struct raise raise)
{
	put_pending(cpu,
		    &(struct pending){ .id = pending_id(class, address),
				       .raised_ns = raise.ns,
				       .owner = owner,
				       .hash = hash },
		    raise.source_actor);
}

INLINE struct raise consume_raise(enum work_class class, __u64 address, __u64 now_ns,
				  enum item_state state)
{
	struct pending item = { .id = pending_id(class, address) };
	struct raise raise = {};

	if (is_delayed(class) && remove_pending(&item, &raise.source_actor, now_ns, state) &&
	    likely(item.raised_ns != FOUND_WAITING_NS))
		raise.ns = item.raised_ns;
	return raise;
}

/* Enters an item that was queued before tracing began, so that it is listed if it is starved. */
SLOW_PATH int add_found_waiting(__u32 class, __u64 address, __u64 owner)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu && !newest_way(pending_id(class, address), ANY_TIME))
		raise_item(cpu, class, address, owner, 0, (struct raise){ .ns = FOUND_WAITING_NS });
	return 0;
}
