/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a class calls. It says when an atom is raised, enters and leaves, and what it is called:
 *
 *   raise_item(), consume_raise()   for an atom that waits (pending.h)
 *   push() and then enter()         when it begins
 *   leave()                         when it ends
 *
 * A program's name tells the collector when to load it (hooks.c): CLASS__enter*, CLASS__leave*,
 * CLASS__raise* and CLASS__inspect. Its section may list several tracepoints.
 */
#pragma once

#include "bpf/parking.h"
#include "bpf/pending.h"

/* An atom that gets no frame is lost. Its exit must not be taken for that of the top frame. */
SLOW_PATH int note_too_deep(void)
{
	struct cpu_state *cpu = this_cpu();

	if (!cpu)
		return 0;
	COUNT_FAULT(cpu, unpaired);
	cpu->frames[MAX_DEPTH - 1].flags |= FRAME_SLOW_EXIT;
	cpu->too_deep++;
	return 0;
}

/* Claims a frame for an atom whose exit will be traced. If false, the atom counts as lost. */
INLINE bool push(struct cpu_state *cpu, __u64 *slot)
{
	if (likely(try_push(cpu, slot)))
		return true;
	note_too_deep();
	return false;
}

/*
 * The same if nothing else is under way, as is usual. A hook that then goes on with the constant
 * slot 0 is spared all the arithmetic on frames.
 */
INLINE bool push_first(struct cpu_state *cpu)
{
	if (unlikely(cpu->context.depth))
		return false;
	ONCE(cpu->context.depth) = 1;
	barrier();
	return true;
}

/* The same as push(), for work that cannot be inside other work of its level. */
INLINE bool push_at(struct cpu_state *cpu, enum level level, __u64 *slot)
{
	__u64 depth = cpu->context.depth;

	if_unlikely(depth)
		if (frame_at(cpu, depth - 1)->level >= level)
			drop_stale(level, NR_CLASSES);
	return push(cpu, slot);
}

/* The same for an atom that has already ended: see enter_past(). */
INLINE bool push_past(struct cpu_state *cpu, __u64 *slot)
{
	if (likely(try_push(cpu, slot)))
		return true;
	COUNT_FAULT(cpu, unpaired);
	return false;
}

/* Enters an atom in a frame that has been pushed, at a time that the hook has just read. */
INLINE void enter(struct cpu_state *cpu, __u64 slot, const struct entry *entry, __u64 now_ns)
{
	struct frame *frame = frame_at(cpu, slot);

	describe(cpu, frame, slot, entry);
	open_frame(cpu, frame, slot, clocks_at(cpu, now_ns), true);
	learn_holder_if_needed(frame, slot, entry->raise.ns, now_ns);
	profile_delay(frame, slot, entry->raise.ns, now_ns);
}

/* The same for an atom that began earlier, when both clocks stood at these values. */
INLINE void enter_past(struct cpu_state *cpu, __u64 slot, const struct entry *entry,
		       struct instant start)
{
	struct frame *frame = frame_at(cpu, slot);

	describe(cpu, frame, slot, entry);
	open_frame(cpu, frame, slot, start, false);
}

/* Pushes and enters a function that a softirq calls. */
INLINE void enter_softirq_callback(enum work_class class, const void *func, __u64 source_actor)
{
	struct entry entry = { .class = class,
			       .is_part = true,
			       .raise.source_actor = source_actor };
	struct cpu_state *cpu = this_cpu();
	__u64 slot;

	/* With nothing under way, its softirq began before tracing did. */
	if (!cpu || !cpu->context.depth || !push(cpu, &slot))
		return;
	entry.func = address_of(func, &frame_at(cpu, slot)->func);
	enter(cpu, slot, &entry, bpf_ktime_get_ns());
}

/* Leaves the innermost atom if it is of this class. An exit whose entry was not seen has none. */
SLOW_PATH int leave_slowly(__u32 class, __u64 now_ns, __u32 extra)
{
	struct cpu_state *cpu = this_cpu();
	struct instant now;
	__u32 slot;

	if (!cpu)
		return 0;
	if (cpu->too_deep && cpu->context.depth == MAX_DEPTH) {
		cpu->too_deep--;
		return 0;
	}
	if (cpu->context.depth && frame_at(cpu, cpu->context.depth - 1)->class != class)
		drop_stale(LEVEL_NONE, class);
	slot = cpu->context.depth - 1;
	if (slot >= MAX_DEPTH || frame_at(cpu, slot)->class != class)
		return 0;
	now = steady_clocks(cpu, now_ns);
	finish_slowly(slot, now.ns, now.own_ns, extra);
	pop(cpu, slot);
	return 0;
}

/* The level and is_part are what is usual for the class. Any other atom takes the slow path. */
INLINE void leave(struct cpu_state *cpu, enum work_class class, enum level level, bool is_part)
{
	__u64 now_ns = bpf_ktime_get_ns(), slot;

	if (!cpu)
		return;
	if (class == CLASS_IRQ)
		hide_if_sampler(cpu, class);
	/*
	 * A whole work is mostly alone. At depth 0 a part finds the slice, whose kind never
	 * matches.
	 */
	slot = is_part ? cpu->context.depth - 1ULL : 0;
	if (likely((is_part || cpu->context.depth == 1) &&
		   finish_quickly(cpu, frame_at(cpu, slot), KIND(class, level, is_part, 0),
				  now_ns))) {
		pop(cpu, slot);
		return;
	}
	if (level == LEVEL_THREAD && !cpu->context.depth)
		resume_unseen(now_ns);
	if (level == LEVEL_THREAD && cpu->context.depth == 1)
		bill_first_task(cpu, now_ns);
	leave_slowly(class, now_ns, EXTRA_NOTHING);
}
