/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The accounting engine. A class says when an atom enters and leaves, and what it is called.
 *
 * Atoms under way are a stack of frames on each CPU. An interrupt can run its own programs between
 * any two instructions here. That is safe because it leaves the depth as it found it, so a frame
 * is claimed before it is filled, and given up only after its last use.
 *
 * A program's name tells the collector when to load it: CLASS__enter*, CLASS__leave*,
 * CLASS__raise*, CLASS__source* and CLASS__inspect. Its section may list several tracepoints.
 */
#pragma once

#include "bpf/meter.h"
#include "bpf/record.h"

struct instant {
	__u64 ns;
	__u64 own_ns;
};

/* What a class knows of an atom as it enters. */
struct entry {
	enum work_class class;
	enum level level; /* unless it is a part, which has its parent's */
	bool is_part;
	__u8 flags;
	__u32 number;
	__u64 func;
	__u64 text;
	__u64 hash; /* of the text */
	struct raise raise;
};

HOT __u64 spent_by_all(struct cpu_state *cpu, __u64 hard_ns)
{
	return hard_ns + ONCE(cpu->context.spent_ns[LEVEL_SOFT]) +
	       ONCE(cpu->context.spent_ns[LEVEL_THREAD]);
}

/* Whatever comes between reading the sums and the clock begins with an interrupt, and shows. */
HOT struct instant read_clocks(struct cpu_state *cpu)
{
	struct instant now;

#pragma unroll
	for (int i = 0; i < 3; i++) {
		__u64 hard_ns = ONCE(cpu->context.spent_ns[LEVEL_HARD]);
		__u64 spent_ns = spent_by_all(cpu, hard_ns);

		now.ns = bpf_ktime_get_ns();
		now.own_ns = now.ns - spent_ns;
		if (likely(hard_ns == ONCE(cpu->context.spent_ns[LEVEL_HARD])))
			break;
	}
	return now;
}

/* The same where interrupts are off. */
HOT struct instant clocks_at(struct cpu_state *cpu, __u64 now_ns)
{
	return (struct instant){ now_ns,
				 now_ns - spent_by_all(cpu, cpu->context.spent_ns[LEVEL_HARD]) };
}

/* Drops frames whose exit was missed: parts, and whole works from this level up. */
RARE int drop_stale(__u32 level, __u32 spared_class)
{
	struct cpu_state *cpu = this_cpu();

	for (int i = 0; cpu && i < MAX_DEPTH; i++) {
		struct frame *frame = top_frame(cpu);

		if (!frame || !frame->start_ns || frame->class == spared_class ||
		    (!frame->is_part && frame->level < level))
			break;
		if (!(frame->flags & FRAME_UNTIMED))
			COUNT_FAULT(cpu, unpaired);
		ONCE(frame->start_ns) = 0;
		ONCE(cpu->context.depth)--;
	}
	return 0;
}

/* Claims the next frame. Its slot is also the number of atoms that are under way around it. */
HOT bool push(struct cpu_state *cpu, __u32 *slot)
{
	*slot = ONCE(cpu->context.depth);
	if (unlikely(*slot >= MAX_DEPTH)) {
		COUNT_FAULT(cpu, unpaired);
		return false;
	}
	ONCE(cpu->context.depth) = *slot + 1;
	barrier();
	return true;
}

/* The same for work that cannot be inside other work of its level. */
HOT bool push_at(struct cpu_state *cpu, enum level level, __u32 *slot)
{
	struct frame *top = top_frame(cpu);

	if (top && unlikely(top->level >= level))
		drop_stale(level, NR_CLASSES);
	return push(cpu, slot);
}

HOT void pop(struct cpu_state *cpu, __u32 slot)
{
	barrier();
	ONCE(cpu->context.depth) = slot;
}

/* These two tell of an atom after the fact, when it is too late to read a counter. */
HOT bool is_metered(enum work_class class)
{
	return settings.nr_meters && class != CLASS_NMI && class != CLASS_NAPI;
}

HOT void describe(struct cpu_state *cpu, __u32 slot, const struct entry *entry)
{
	struct frame *frame = frame_at(cpu, slot);
	__u64 key = mix((entry->class + 1ULL) * GOLDEN_RATIO + entry->hash,
			entry->func + entry->number);
	enum level level = entry->level;

	if (entry->is_part) {
		struct frame *parent = frame_at(cpu, slot - 1);

		key = mix(key, parent->key);
		level = parent->level;
	}
	frame->key = key;
	frame->func = entry->func;
	frame->text = entry->text;
	frame->number = entry->number;
	frame->kind = entry->class | level << 8 | entry->is_part << 16 | entry->flags << 24;
	if (settings.source_wants)
		frame->source_party = entry->raise.source_party;
	find_row(cpu, frame, slot, entry->class, key, entry->func);
}

/* Opens a frame that has been pushed. */
HOT void enter(struct cpu_state *cpu, __u32 slot, struct instant now, const struct entry *entry)
{
	struct frame *frame = frame_at(cpu, slot);

	frame->base_ns = now.own_ns;
	frame->raised_ns = entry->raise.ns;
	if (settings.task_wants && is_shown(entry->class) && entry->class != CLASS_SCHED) {
		enum level level = entry->is_part ? frame_at(cpu, slot - 1)->level : entry->level;

		frame->task_party = runs_for_host(cpu, level)
					    ? cpu->host_party
					    : current_party(cpu, settings.task_wants, 0, now.ns);
	}
	describe(cpu, slot, entry);
	if (is_metered(entry->class))
		step_meters(slot, METER_ENTER);
	barrier();
	ONCE(frame->start_ns) = now.ns;
}

/* Enters a callback that is a part of whatever called it, if anything did. */
HOT void enter_callback(struct cpu_state *cpu, __u32 slot, struct instant now, struct entry *entry)
{
	entry->is_part = slot;
	enter(cpu, slot, now, entry);
}

HOT void enter_softirq_callback(enum work_class class, const void *func)
{
	struct entry entry = { .class = class, .level = LEVEL_SOFT };
	struct cpu_state *cpu = this_cpu();
	__u32 slot;

	/* With nothing under way, its softirq began before tracing did. */
	if (!cpu || !cpu->context.depth || !push(cpu, &slot))
		return;
	entry.is_part = true;
	entry.func = number_of(func, &frame_at(cpu, slot)->func);
	enter(cpu, slot, read_clocks(cpu), &entry);
}

/* What leave() did, for a class that has more to count. sums is NULL if no atom was open. */
struct outcome {
	struct sums *sums;
	__u64 cpu_ns;
	__u64 now_ns;
};

/* Closes a frame, which stays pushed. */
HOT struct outcome finish(struct cpu_state *cpu, __u32 slot, enum work_class class,
			  struct instant now)
{
	struct frame *frame = frame_at(cpu, slot);
	__u64 start_ns = frame->start_ns;
	__u64 run_ns = elapsed(start_ns, now.ns);
	struct outcome outcome = { .cpu_ns = now.own_ns - frame->base_ns, .now_ns = now.ns };

	if (unlikely(outcome.cpu_ns > run_ns))
		outcome.cpu_ns = 0; /* negative: see elapsed() */
	if (is_metered(class))
		step_meters(slot, METER_LEAVE);
	if (class != CLASS_SCHED && !(class_can(class, CAN_BE_PART) && frame->is_part)) {
		enum level level = frame->level;

		if (level < LEVEL_NONE)
			ONCE(cpu->context.spent_ns[level]) += outcome.cpu_ns;
	}
	ONCE(frame->start_ns) = 0;
	outcome.sums = element(&rows, frame->row);
	if (outcome.sums)
		record(frame, slot, outcome.sums, class_can(class, HAS_DELAY), start_ns, run_ns,
		       outcome.cpu_ns);
	return outcome;
}

/* The slot of the innermost atom, if it is of this class. An exit with no entry has none. */
HOT bool find_open(struct cpu_state *cpu, enum work_class class, __u32 *slot)
{
	*slot = cpu->context.depth - 1;
	if (unlikely(*slot >= MAX_DEPTH))
		return false;
	if (likely(frame_at(cpu, *slot)->class == class))
		return true;
	drop_stale(LEVEL_NONE, class);
	*slot = cpu->context.depth - 1;
	return *slot < MAX_DEPTH && frame_at(cpu, *slot)->class == class;
}

HOT struct outcome leave(struct cpu_state *cpu, enum work_class class)
{
	struct outcome outcome = {};
	__u32 slot;

	if (cpu && find_open(cpu, class, &slot)) {
		outcome = finish(cpu, slot, class, read_clocks(cpu));
		pop(cpu, slot);
	}
	return outcome;
}

/* Credits an open atom's CPU time so far to its row, before it is given another. */
HOT void settle(struct frame *frame, __u64 own_ns)
{
	struct sums *sums = element(&rows, frame->row);
	__u64 so_far_ns = elapsed(frame->base_ns, own_ns);
	__u64 owed_ns = elapsed(frame->flags & FRAME_MOVED ? frame->moved_ns : 0, so_far_ns);

	frame->moved_ns = so_far_ns;
	frame->flags |= FRAME_MOVED;
	if (sums)
		__sync_fetch_and_add(&sums->moved_ns, owed_ns);
}
