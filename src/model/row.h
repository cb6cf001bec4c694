/* SPDX-License-Identifier: GPL-2.0 */
/* A row: what one work did in an interval, on one CPU or on all. */
#pragma once

#include <stddef.h>

#include "model/counters.h"
#include "model/counts.h"
#include "model/cpus.h"
#include "model/figure.h"
#include "model/profile.h"
#include "model/work.h"

/*
 * Payloads: data that a row carries only when an option asks for it. X(name) gives struct row the
 * member "struct name *name", which is NULL while there is none, and these must be written:
 *
 *	add, free	name_add() and name_free(), in model/name.c
 *	write, parse	name_codec, in format/json/name.c
 *	read, clear	in the collector, as it reads a kernel row and as it frees one
 */
#define ROW_PAYLOADS(X) X(counters) X(profile)

#define PAYLOAD_MEMBER(name) struct name *name;

/* The part of a row that ran on one CPU. */
struct cpu_share {
	int cpu;
	uint64_t count;
	uint64_t cpu_ns;
};

struct row {
	const struct work *work;
	int cpu; /* or ALL_CPUS */
	uint64_t count;
	uint64_t cpu_ns;   /* includes atoms that are still running */
	struct figure run; /* lacks atoms whose entry was not seen */
	struct figure delay;
	uint64_t extras[NR_EXTRAS]; /* their meaning depends on the class: see extra.h */
	struct cpu_share *shares;   /* in CPU order. A row for one CPU has that one. */
	size_t nr_shares;
	struct counts lines; /* under --by device, the count of each IRQ line */
	ROW_PAYLOADS(PAYLOAD_MEMBER)
};

static inline uint32_t row_hash(const struct work *work, int cpu)
{
	return (((uintptr_t)work + ((uint64_t)cpu << 20)) * 0x9e3779b97f4a7c15ULL) >> 32;
}

/* False for a row that has atoms but no measured time at all: its cpu_ns of 0 means unknown. */
static inline bool row_has_cpu_time(const struct row *row)
{
	return row->cpu_ns || row->run.count || !row->count;
}

/* Adds every figure of row to sum, whose identity stays as it is. */
void row_add(struct row *sum, const struct row *row);
void row_add_share(struct row *row, const struct cpu_share *share);
void row_free(struct row *row);
