/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of what profiles share with the collector. stack_table.h has the rules. */
#pragma once

#include "bpf/shared.h"

#define PROFILE_FRAMES 96
#define NR_STACK_DRAFTS (NR_FRAMES + 2)

/* What a slot of the table of stacks counts. */
enum stack_kind {
	STACK_SAMPLED,	       /* by a perf event: it begins at the interrupted instruction */
	STACK_SAMPLED_AT_TICK, /* it begins in the hook of the timer interrupt */
	STACK_SLEPT,
	STACK_PREEMPTED,
	STACK_HELD,	 /* a delay. It has no frames of its own, but a holder. */
	STACK_SLOW_ATOM, /* no frames and no time: it says that the atom turned out to be slow */
	NR_STACK_KINDS,
};

static inline bool stack_is_of_sleep(enum stack_kind kind)
{
	return kind == STACK_SLEPT || kind == STACK_PREEMPTED;
}

struct stack_key {
	__u32 row;
	__u32 kind;
	__u64 modules_freed; /* as of when the frames were taken */
	__u64 holder;
	__u64 atom;		      /* atom_id(), if only slow atoms are wanted; or 0 */
	__u64 frames[PROFILE_FRAMES]; /* innermost first, ending at a 0 unless they are cut */
};

struct stack_slot {
	__u64 claim; /* see try_claim() */
	__u64 id;    /* stack_id() of its key; 0 until that is written, and once it is retired */
	__u64 ns;    /* these two are added to atomically, and the collector takes them so */
	__u64 count;
};

/* The collector takes these atomically too. */
struct row_profile {
	__u64 lost_ns[NR_STACK_KINDS]; /* of the stacks that found no slot */
	__u64 slow_cpu_ns;
	__u64 slow_delay_ns;
	__u64 delay_samples; /* since the collector last looked */
};

static inline __u64 atom_id(__u64 start_ns, __u32 class)
{
	return start_ns * NR_CLASSES + class;
}

/* The part of a key's id that comes from its frames. */
static inline __u64 hash_frames(const struct stack_key *key)
{
	__u64 hash = 0;

	for (int i = 0; i < PROFILE_FRAMES && key->frames[i]; i++)
		hash = (hash + key->frames[i]) * GOLDEN_RATIO;
	return hash;
}

/* Never 0. BPF has no memory barrier, so it is also how the collector knows a whole key. */
static inline __u64 stack_id(const struct stack_key *key, __u64 frames_hash)
{
	__u64 hash = (frames_hash ^ frames_hash >> 32) + ((__u64)key->row << 8 | key->kind);

	hash = hash * GOLDEN_RATIO + key->holder + key->modules_freed;
	hash = (hash * GOLDEN_RATIO + key->atom) * GOLDEN_RATIO;
	return hash | 1;
}

/* --- The symbols of modules that have been unloaded: see module_symbols.h --- */

#define MODULE_CHUNK_BYTES 4096
#define MODULE_CHUNKS 768
#define MODULE_NAME_BYTES 56
#define ELF_SYMBOL_BYTES 24

/* A module takes one chunk for this, and then whole chunks for its symbols and for their names. */
struct module_header {
	__u64 modules_freed; /* before this one */
	__u64 symbols_size;
	__u64 names_size;
	char name[MODULE_NAME_BYTES];
};

union module_chunk {
	struct module_header header;
	char bytes[MODULE_CHUNK_BYTES];
};

static inline __u64 chunks_for(__u64 size)
{
	return (size + MODULE_CHUNK_BYTES - 1) / MODULE_CHUNK_BYTES;
}
