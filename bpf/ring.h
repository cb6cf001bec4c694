/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rings that carry slow atoms to the collector, and the rules that both sides follow.
 *
 * The kernel's own ring buffer will not do: its lock sleeps on older PREEMPT_RT kernels, so a hook
 * that took it in an interrupt could panic them. These rings have no lock. Each CPU has its own,
 * but an interrupt may come in the middle of a write, and a CPU that came online later shares one.
 *
 * Positions only grow. A position's slot is position % length, and its lap is position / length. A
 * writer claims the slot at the head, moves the head on, fills the slot and seals it. Two writers
 * who meet at one slot both move the head, which leaves an empty slot that the reader skips.
 */
#pragma once

#include "bpf/shared.h"

#define LAP_SHIFT 16

struct slow_atom {
	__u64 start_ns;
	__u64 run_ns;
	__u64 cpu_ns;
	__u64 raised_ns;
	__u64 source_actor;
	__u64 holder;
	struct task_id task;
	__u32 row;
	__u32 tid; /* of the thread that it ended in; set only for the flight recorder */
};

/* When its wait began, or else its run. */
static inline __u64 slow_atom_first_ns(const struct slow_atom *atom)
{
	return atom->raised_ns && atom->raised_ns < atom->start_ns ? atom->raised_ns
								   : atom->start_ns;
}

static inline __u64 slow_atom_end_ns(const struct slow_atom *atom)
{
	return atom->start_ns + atom->run_ns;
}

struct ring_slot {
	__u64 claim; /* the lap that may use it << LAP_SHIFT, plus one for each writer at it */
	__u64 seal;  /* ring_seal(), once the atom is whole */
	union {
		struct slow_atom atom;
		__u64 words[sizeof(struct slow_atom) / sizeof(__u64)];
	};
};

struct ring_head {
	__u64 position;
} CACHE_ALIGNED;

/* BPF has no memory barrier, so the reader knows a whole atom by this checksum. */
static inline __u64 ring_seal(const struct ring_slot *slot, __u64 position)
{
	__u64 seal = (position + 1) * GOLDEN_RATIO;

	for (unsigned int i = 0; i < sizeof(slot->words) / sizeof(__u64); i++)
		seal += slot->words[i];
	return seal;
}

/* Whether the reader has yet to take what was written here a lap ago. */
static inline bool ring_is_full_at(const struct ring_slot *slot, __u64 lap)
{
	return *(const volatile __u64 *)&slot->claim >> LAP_SHIFT < lap;
}

static inline bool ring_claim(struct ring_head *head, struct ring_slot *slot, __u64 lap)
{
	bool claimed = try_claim(&slot->claim, lap << LAP_SHIFT, 1);

	__sync_fetch_and_add(&head->position, 1);
	return claimed;
}
