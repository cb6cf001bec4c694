/* SPDX-License-Identifier: GPL-2.0 */
/* Reads one CPU's rings of the flight recorder, while the hooks go on writing them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "bpf/recorder_shared.h"

struct cpu_log {
	const struct cpu_state *cpu;
	const struct record *records;
	const struct recorded_stack *stacks;
	uint64_t length; /* of the ring of records; a power of two */
};

struct log_cursor {
	const struct cpu_log *log;
	uint64_t position;
	uint64_t end;
	uint64_t since_ns; /* records up to this time have been overwritten; or 0 */
};

/* A cursor a little before the first record of this time. It stops at the present. */
struct log_cursor cpu_log_seek(const struct cpu_log *log, uint64_t from_ns);

/* Copies the next record, or gives false. If the hooks overtake the cursor, since_ns moves on. */
bool cpu_log_next(struct log_cursor *cursor, struct record *record);

/* Fills in NR_FRAMES records at most, for what the CPU is running now. Gives their number. */
size_t cpu_log_present(const struct cpu_log *log, uint64_t now_ns, struct record *records);

/* Copies of the stacks from these times, both included, to be freed. The newest comes first. */
struct recorded_stack *cpu_log_stacks(const struct cpu_log *log, uint64_t from_ns, uint64_t to_ns,
				      size_t *count);
