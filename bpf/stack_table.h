/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table in which profiles are summed: a time and a count for each stack of each row.
 *
 * A sampler may be an NMI, so the table takes no lock. A writer looks for its key's id in a few
 * slots, or else claims a free one, writes the key and then the id. Two writers may each claim a
 * slot for one key, which does no harm. The collector takes the sums ten times a second, and frees
 * the slots that have gone idle, so the table needs to hold only a few tenths of a second.
 */
#pragma once

#include "bpf/profile_shared.h"
#include "bpf/rows.h"

#define STACK_PROBES 16

MAP(ARRAY, stack_slots, __u32, struct stack_slot, 1, BPF_F_MMAPABLE);
MAP(ARRAY, stack_keys, __u32, struct stack_key, 1, BPF_F_MMAPABLE);
MAP(ARRAY, row_profiles, __u32, struct row_profile, 1, BPF_F_MMAPABLE);

/* Room to fill in a key. Drafts up to NR_FRAMES are for the hooks of the frame in that slot. */
MAP(PERCPU_ARRAY, stack_drafts, __u32, struct stack_key, 1, 0);

enum {
	DRAFT_OF_SAMPLER = NR_FRAMES,
	DRAFT_OF_SWITCH,
	NO_DRAFT,
};

_Static_assert(DRAFT_OF_SWITCH < NR_STACK_DRAFTS, "the collector makes room for the drafts");

SLOW_PATH __u64 hash_draft(__u32 draft)
{
	struct stack_key *key = element(&stack_drafts, draft);

	return makes_profiles() && key ? hash_frames(key) : 0;
}

/* A key's nth place. The step is 1 for all of the table, or 2 for its even slots. */
INLINE __u32 place_of(__u64 id, __u32 probe, __u32 step)
{
	return ((id >> 32) + probe) * step % settings.nr_stack_slots;
}

/* Whether this slot has the id or, if a draft is given, has now been claimed for it. */
SLOW_PATH int probe_stack_slot(__u32 place, __u64 id, __u32 draft)
{
	struct stack_slot *slot = element(&stack_slots, place);
	struct stack_key *key;

	if (!makes_profiles() || !slot)
		return false;
	if (draft == NO_DRAFT)
		return ONCE(slot->id) == id;
	key = element(&stack_drafts, draft);
	if (!key || !try_claim(&slot->claim, 0, 1))
		return false;
	bpf_map_update_elem(&stack_keys, &(__u32){ place }, key, BPF_ANY);
	ONCE(slot->id) = id;
	return true;
}

/* The number, plus one, of the first of the id's slots for which the probe succeeds; or 0. */
SLOW_PATH __u32 find_stack_slot(__u64 id, __u32 step, __u32 draft)
{
#pragma nounroll
	for (__u32 probe = 0; makes_profiles() && probe < STACK_PROBES; probe++) {
		__u32 place = place_of(id, probe, step);

		if (probe_stack_slot(place, id, draft))
			return place + 1;
	}
	return 0;
}

/* Adds to the slot of a draft, for the atom in a frame. Without room, the row keeps the time. */
SLOW_PATH int add_stack(__u32 draft, __u32 frame_slot, __u64 frames_hash, __u64 ns, __u32 step)
{
	struct stack_key *key = element(&stack_drafts, draft);
	struct cpu_state *cpu = this_cpu();
	struct stack_slot *slot = NULL;
	struct row_profile *row;
	struct frame *frame;
	__u64 id, kind;
	__u32 found;

	if (!makes_profiles() || !key || !cpu)
		return 0;
	frame = frame_at(cpu, frame_slot);
	key->row = frame->row;
	/* A frame's start is cleared before its atom is recorded, so that hook names the atom. */
	if (key->kind != STACK_SLOW_ATOM)
		key->atom =
			settings.profiles_only_slow ? atom_id(frame->start_ns, frame->class) : 0;
	id = stack_id(key, frames_hash);
	found = find_stack_slot(id, step, NO_DRAFT) ?: find_stack_slot(id, step, draft);
	if (found)
		slot = element(&stack_slots, found - 1);
	if (slot) {
		__sync_fetch_and_add(&slot->ns, ns);
		__sync_fetch_and_add(&slot->count, 1);
		return 0;
	}
	COUNT_FAULT(cpu, stacks);
	row = element(&row_profiles, frame->row);
	kind = key->kind;
	barrier_var(kind);
	if (row && kind < NR_STACK_KINDS && !settings.profiles_only_slow)
		__sync_fetch_and_add(&row->lost_ns[kind], ns);
	return 0;
}
