/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The accounting engine. A class says when an atom enters and leaves, and what it is called.
 *
 * Atoms under way are a stack of frames on each CPU. An interrupt can run its own programs between
 * any two instructions here. That is safe because it leaves the depth as it found it, so a frame
 * is claimed before it is filled, and given up only after its last use.
 *
 * The usual case runs straight through and touches few cache lines, since a hook often finds the
 * caches cold. Anything else goes to a RARE function.
 *
 * A program's name tells the collector when to load it: CLASS__enter*, CLASS__leave*,
 * CLASS__raise*, CLASS__source* and CLASS__inspect. Its section may list several tracepoints.
 */
#pragma once

#include "bpf/meter.h"
#include "bpf/record.h"

#define KIND(class, level, is_part, flags) \
	((class) | (level) << 8 | (is_part) << 16 | (flags) << 24)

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

/* Right unless was_paused() says otherwise afterwards. */
HOT struct instant clocks_at(struct cpu_state *cpu, __u64 now_ns)
{
	const volatile __u64 *spent_ns = cpu->context.spent_ns;

	return (struct instant){ now_ns, now_ns - spent_ns[LEVEL_HARD] - spent_ns[LEVEL_SOFT] -
						 spent_ns[LEVEL_THREAD] };
}

HOT bool was_paused(struct cpu_state *cpu, __u64 since_ns)
{
	return ONCE(cpu->context.paused_ns) > since_ns;
}

/* The clocks at this time or, if other work has run since, at a later one. */
HOT struct instant steady_clocks(struct cpu_state *cpu, __u64 now_ns)
{
	struct instant now = clocks_at(cpu, now_ns);

	for (int i = 0; i < 3 && was_paused(cpu, now.ns); i++)
		now = clocks_at(cpu, bpf_ktime_get_ns());
	return now;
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
HOT bool push(struct cpu_state *cpu, __u64 *slot)
{
	*slot = ONCE(cpu->context.depth);
	if (unlikely(*slot >= MAX_DEPTH))
		return false;
	ONCE(cpu->context.depth) = *slot + 1;
	barrier();
	return true;
}

/* The same for work that cannot be inside other work of its level. */
HOT bool push_at(struct cpu_state *cpu, enum level level, __u64 *slot)
{
	__u64 depth = cpu->context.depth;

	if_seldom(depth)
		if (frame_at(cpu, depth - 1)->level >= level)
			drop_stale(level, NR_CLASSES);
	return push(cpu, slot);
}

HOT void pop(struct cpu_state *cpu, __u64 slot)
{
	barrier();
	ONCE(cpu->context.depth) = slot;
}

/* These two tell of an atom after the fact, when it is too late to read a counter. */
HOT bool is_metered(enum work_class class)
{
	return settings.nr_meters && class != CLASS_NMI && class != CLASS_NAPI;
}

/* Says what a frame's atom is, and gives it its row if that is at hand, or else row 0. */
HOT void describe(struct cpu_state *cpu, struct frame *frame, __u64 slot, const struct entry *entry)
{
	__u64 salt = (entry->class + 1ULL) << CLASS_SHIFT;
	__u64 key = (salt + entry->hash + entry->func + entry->number) * GOLDEN_RATIO;
	__u32 kind = KIND(entry->class, entry->level, false, entry->flags);

	if (entry->is_part) {
		struct frame *parent = frame_at(cpu, slot - 1);

		key = mix(key, parent->key);
		kind = KIND(entry->class, parent->level, true, entry->flags);
	}
	frame->raised_ns = entry->raise.ns;
	frame->key = key;
	frame->func = entry->func;
	frame->text = entry->text;
	frame->number = entry->number;
	frame->kind = kind;
	frame->row = cached_row(cpu, key);
	if_seldom(settings.source_wants)
		frame->source_party = entry->raise.source_party;
}

/* All that an entry can need, for a frame that has been described. */
RARE int enter_carefully(__u32 slot, __u64 now_ns, __u32 is_present)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	if (settings.task_wants && is_shown(frame->class) && frame->class != CLASS_SCHED)
		frame->task_party = runs_for_host(cpu, frame->level)
					    ? cpu->host_party
					    : current_party(cpu, settings.task_wants, 0, now_ns);
	frame->row = cached_row(cpu, finest_id(frame));
	if (!frame->row)
		assign_row(slot);
	if (is_present && was_paused(cpu, now_ns)) {
		struct instant now = steady_clocks(cpu, now_ns);

		frame->base_ns = now.own_ns;
		now_ns = now.ns;
	}
	if (is_metered(frame->class))
		step_meters(slot, METER_ENTER);
	barrier();
	ONCE(frame->start_ns) = now_ns;
	return 0;
}

/* Starts a frame's time, at an instant that is the present or else is exact. */
HOT void open_frame(struct cpu_state *cpu, struct frame *frame, __u64 slot, struct instant start,
		    bool is_present)
{
	frame->base_ns = start.own_ns;
	if (likely(frame->row && !settings.careful && !(is_present && was_paused(cpu, start.ns)))) {
		barrier();
		ONCE(frame->start_ns) = start.ns;
		return;
	}
	enter_carefully(slot, start.ns, is_present);
}

/* Enters an atom in a frame that has been pushed. Reading the clock last is the cheaper order. */
HOT void enter(struct cpu_state *cpu, __u64 slot, const struct entry *entry)
{
	struct frame *frame = frame_at(cpu, slot);

	describe(cpu, frame, slot, entry);
	open_frame(cpu, frame, slot, clocks_at(cpu, bpf_ktime_get_ns()), true);
}

/* The same for a hook that has read the clock already. */
HOT void enter_as_of(struct cpu_state *cpu, __u64 slot, __u64 now_ns, const struct entry *entry)
{
	struct frame *frame = frame_at(cpu, slot);

	describe(cpu, frame, slot, entry);
	open_frame(cpu, frame, slot, clocks_at(cpu, now_ns), true);
}

/* And for one that knows both clocks as they stood at the start. */
HOT void enter_at(struct cpu_state *cpu, __u64 slot, struct instant start,
		  const struct entry *entry)
{
	struct frame *frame = frame_at(cpu, slot);

	describe(cpu, frame, slot, entry);
	open_frame(cpu, frame, slot, start, false);
}

HOT void enter_softirq_callback(enum work_class class, const void *func)
{
	struct entry entry = { .class = class, .is_part = true };
	struct cpu_state *cpu = this_cpu();
	__u64 slot;

	/* With nothing under way, its softirq began before tracing did. */
	if (!cpu || !cpu->context.depth || !push(cpu, &slot))
		return;
	entry.func = number_of(func, &frame_at(cpu, slot)->func);
	enter(cpu, slot, &entry);
}

/* Ends a frame's time as work under way. A whole work's CPU time is no other's. */
HOT void close_frame(struct cpu_state *cpu, struct frame *frame, __u32 kind, __u64 now_ns,
		     __u64 cpu_ns)
{
	__u64 level = kind >> 8 & 0xffff; /* out of range for a part, too */

	if (level < LEVEL_NONE) {
		ONCE(cpu->context.spent_ns[level]) += cpu_ns;
		ONCE(cpu->context.paused_ns) = now_ns;
	}
	ONCE(frame->start_ns) = 0;
}

/* Closes and records any frame, which stays pushed. */
RARE int finish_carefully(__u32 slot, __u64 now_ns, __u64 own_ns, __u32 unhandled)
{
	struct cpu_state *cpu = this_cpu();
	struct times times;
	struct frame *frame;
	struct sums *sums;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	times.start_ns = frame->start_ns;
	times.run_ns = elapsed(times.start_ns, now_ns);
	times.cpu_ns = elapsed(frame->base_ns, own_ns);
	if (times.cpu_ns > times.run_ns)
		times.cpu_ns = times.run_ns;
	times.delay_ns = frame->raised_ns ? elapsed(frame->raised_ns, times.start_ns) : 0;
	if (is_metered(frame->class))
		step_meters(slot, METER_LEAVE);
	close_frame(cpu, frame, frame->kind, now_ns, times.cpu_ns);

	sums = sums_of(frame);
	if (!sums)
		return 0;
	if (frame->class == CLASS_SOFTIRQ && cpu->context.role == ROLE_SOFTIRQ_THREAD)
		sums->extras[SOFTIRQ_THREADED_NS] += times.cpu_ns;
	sums->extras[IRQ_UNHANDLED] += unhandled;
	record_carefully(cpu, frame, sums, &times);
	return 0;
}

/* The same for an atom of this kind that ran undisturbed and sets no maximum; or false. */
HOT bool finish_quickly(struct cpu_state *cpu, struct frame *frame, __u32 kind, __u64 now_ns)
{
	struct sums *sums = sums_of(frame);
	struct times times = { .start_ns = frame->start_ns };
	bool can_wait = class_can(kind & 0xff, HAS_DELAY);

	times.cpu_ns = times.run_ns = now_ns - times.start_ns;
	if (can_wait)
		times.delay_ns = elapsed(frame->raised_ns, times.start_ns);
	if (unlikely(!sums || frame->kind != kind || was_paused(cpu, times.start_ns)))
		return false;
	if_seldom(settings.nr_meters || is_slow(frame, &times))
		return false;
	/* Inside the update, since the collector clears maxima. A negative time looks long. */
	begin_update(sums);
	if (unlikely(times.run_ns > sums->run.max_ns))
		return false;
	if (can_wait && frame->raised_ns) {
		if (unlikely(times.delay_ns > sums->delay.max_ns))
			return false;
		add_delay(sums, &times);
	}
	close_frame(cpu, frame, kind, now_ns, times.cpu_ns);
	add_run(sums, &times);
	end_update(sums);
	return true;
}

/* Leaves the innermost atom if it is of this class. An exit whose entry was not seen has none. */
RARE int leave_carefully(__u32 class, __u64 now_ns, __u32 unhandled)
{
	struct cpu_state *cpu = this_cpu();
	struct instant now;
	__u32 slot;

	if (!cpu)
		return 0;
	if (cpu->context.depth && frame_at(cpu, cpu->context.depth - 1)->class != class)
		drop_stale(LEVEL_NONE, class);
	slot = cpu->context.depth - 1;
	if (slot >= MAX_DEPTH || frame_at(cpu, slot)->class != class)
		return 0;
	now = steady_clocks(cpu, now_ns);
	finish_carefully(slot, now.ns, now.own_ns, unhandled);
	pop(cpu, slot);
	return 0;
}

RARE int resume_unseen(__u64 now_ns); /* in parking.h */

/* The level, and whether it is a part, are what is usual for the class: a guess, for speed. */
HOT void leave(enum work_class class, enum level level, bool is_part)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();

	if (!cpu)
		return;
	/* At depth 0 this finds the slice, which is of no kind that leaves here. */
	if (likely((class != CLASS_SOFTIRQ || cpu->context.role != ROLE_SOFTIRQ_THREAD) &&
		   finish_quickly(cpu, frame_at(cpu, cpu->context.depth - 1ULL),
				  KIND(class, level, is_part, 0), now_ns))) {
		barrier();
		ONCE(cpu->context.depth)--;
		return;
	}
	if (level == LEVEL_THREAD && !cpu->context.depth)
		resume_unseen(now_ns);
	leave_carefully(class, now_ns, 0);
}

/* Credits an open atom's CPU time so far to its row, before it is given another. */
HOT void settle(struct frame *frame, __u64 own_ns)
{
	struct sums *sums = sums_of(frame);
	__u64 so_far_ns = elapsed(frame->base_ns, own_ns);
	__u64 owed_ns = elapsed(frame->flags & FRAME_MOVED ? frame->moved_ns : 0, so_far_ns);

	frame->moved_ns = so_far_ns;
	frame->flags |= FRAME_MOVED;
	if (sums)
		__sync_fetch_and_add(&sums->moved_ns, owed_ns);
}
