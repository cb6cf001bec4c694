/* SPDX-License-Identifier: GPL-2.0 */
/* The layout of the flight recorder's rings. recorder.h writes them, and the collector reads. */
#pragma once

#include "bpf/shared.h"

enum record_kind {
	RECORD_NONE,
	RECORD_WORK,   /* an atom ended, or was parked */
	RECORD_OPEN,   /* an atom is under way */
	RECORD_SWITCH, /* a task left the CPU. Its atoms' records come just before. */
	RECORD_TASK,   /* a task has the CPU. The same holds. */
	RECORD_WAKE,   /* this CPU woke a thread */
	RECORD_MOVE,   /* this CPU moved a waiting thread to another run queue */
	RECORD_RAISE,  /* this CPU queued an item */
};

#define RECORD_KIND_SHIFT 24 /* thread ids have 22 bits */

struct record {
	__u64 ns;  /* written last */
	__u32 tag; /* record_tag() */
	union {
		__u32 row;	/* of an atom */
		__u32 pid;	/* of a task */
		__u32 waker;	/* the worker that woke it, or 0 if something else did */
		__u32 from_cpu; /* of a move */
	};
	union {
		__u64 words[2]; /* a task's name */
		struct {
			__u64 start_ns;
			__u64 is_part;
		};
	};
};

static inline __u32 record_tag(enum record_kind kind, __u32 tid)
{
	return kind << RECORD_KIND_SHIFT | tid;
}

static inline enum record_kind record_kind(const struct record *record)
{
	return record->tag >> RECORD_KIND_SHIFT;
}

static inline __u32 record_tid(const struct record *record)
{
	return record->tag & ((1 << RECORD_KIND_SHIFT) - 1);
}

/* A CPU has room for one stack for this many records. */
#define RECORDS_PER_STACK 64
#define RECORDED_FRAMES 61

struct recorded_stack {
	__u64 ns;	 /* when the interrupt began, or the sleep ended; written last */
	__u64 length_ns; /* the time before that for which it stands */
	__u32 kind;	 /* enum stack_kind */
	__u32 modules_freed;
	__u64 frames[RECORDED_FRAMES];
};
