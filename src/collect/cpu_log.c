// SPDX-License-Identifier: GPL-2.0
#include "collect/cpu_log.h"

#include "collect/tracer.h"
#include "util/base.h"

/* Records that may be half written or out of order, which a reader keeps clear of or goes over. */
#define SLACK 16

static const struct record *record_at(const struct cpu_log *log, uint64_t position)
{
	return &log->records[position & (log->length - 1)];
}

static uint64_t oldest_position(const struct cpu_log *log)
{
	uint64_t head = LOAD(log->cpu->recorder.nr_records);

	return head - MIN(head, log->length - SLACK);
}

struct log_cursor cpu_log_seek(const struct cpu_log *log, uint64_t from_ns)
{
	uint64_t low = oldest_position(log), end = LOAD(log->cpu->recorder.nr_records), high = end;

	while (low < high) {
		uint64_t middle = low + (high - low) / 2;

		if (LOAD(record_at(log, middle)->ns) < from_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct log_cursor){ .log = log, .position = low - MIN(low, SLACK), .end = end };
}

bool cpu_log_next(struct log_cursor *cursor, struct record *record)
{
	bool has_skipped = false;

	while (cursor->position < cursor->end) {
		const struct record *shared = record_at(cursor->log, cursor->position);
		uint64_t ns = LOAD(shared->ns), oldest;

		*record = *shared;
		record->ns = ns;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		oldest = oldest_position(cursor->log);
		if (cursor->position++ >= oldest) {
			cursor->since_ns = has_skipped ? ns : cursor->since_ns;
			return true;
		}
		cursor->position = oldest;
		cursor->since_ns = UINT64_MAX;
		has_skipped = true;
	}
	return false;
}

size_t cpu_log_present(const struct cpu_log *log, uint64_t now_ns, struct record *records)
{
	const struct recorder_state *state = &log->cpu->recorder;
	size_t count = 0, depth = LOAD(log->cpu->context.depth);

	for (size_t slot = 0; slot < MIN(depth, MAX_DEPTH); slot++) {
		const struct frame *frame = &log->cpu->frames[slot];
		struct record open = { .ns = now_ns, .tag = record_tag(RECORD_OPEN, 0) };

		open.start_ns = LOAD(frame->start_ns);
		open.row = LOAD(frame->row);
		open.is_part = LOAD(frame->is_part);
		if (open.start_ns && open.start_ns == LOAD(frame->start_ns))
			records[count++] = open;
	}
	records[count] =
		(struct record){ .ns = now_ns,
				 .tag = record_tag(RECORD_TASK, state->tid),
				 .pid = state->process.pid,
				 .words = { state->process.words[0], state->process.words[1] } };
	return count + 1;
}

struct recorded_stack *cpu_log_stacks(const struct cpu_log *log, uint64_t from_ns, uint64_t to_ns,
				      size_t *count)
{
	uint64_t length = log->length / RECORDS_PER_STACK;
	struct recorded_stack *stacks = NULL;
	int too_old = 0;

	*count = 0;
	/*
	 * A slot that is being written, or whose stack could not be taken, still has an old time.
	 */
	for (uint64_t position = LOAD(log->cpu->recorder.nr_stacks);
	     position-- && too_old < SLACK;) {
		const struct recorded_stack *shared = &log->stacks[position & (length - 1)];
		uint64_t ns = LOAD(shared->ns);
		bool is_wanted = ns >= from_ns && ns <= to_ns;

		too_old += ns < from_ns;
		if (is_wanted)
			*APPEND(stacks, *count) = *shared;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		if (LOAD(log->cpu->recorder.nr_stacks) - position >= length) {
			*count -= is_wanted;
			break;
		}
	}
	return stacks;
}
