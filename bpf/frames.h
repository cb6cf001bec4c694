/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Frames: the atoms that are under way on a CPU, as a stack.
 *
 * An interrupt can run its own hooks between any two instructions here. That is safe because it
 * leaves the depth as it found it. So a frame is pushed before it is filled in, and popped only
 * after its last use.
 *
 * The fast path runs straight through and touches few cache lines, since a hook often finds the
 * caches cold. Anything unusual goes to a SLOW_PATH function.
 */
#pragma once

#include "bpf/counters.h"
#include "bpf/record.h"

/* A frame's class, level, is_part and flags as one word, which the fast path checks at once. */
#define KIND(class, level, is_part, flags) \
	((class) | (level) << 8 | (is_part) << 16 | (flags) << 24)

struct instant {
	__u64 ns;
	__u64 own_ns; /* the own clock: see struct context */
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

/* Both clocks at this time. The own clock is wrong if was_paused() since. */
INLINE struct instant clocks_at(struct cpu_state *cpu, __u64 now_ns)
{
	const volatile __u64 *spent_ns = cpu->context.spent_ns;

	return (struct instant){ now_ns, now_ns - spent_ns[LEVEL_HARD] - spent_ns[LEVEL_SOFT] -
						 spent_ns[LEVEL_THREAD] };
}

INLINE bool was_paused(struct cpu_state *cpu, __u64 since_ns)
{
	return ONCE(cpu->context.paused_ns) > since_ns;
}

/* The clocks at this time or, if other work has run since, at a later one. */
INLINE struct instant steady_clocks(struct cpu_state *cpu, __u64 now_ns)
{
	struct instant now = clocks_at(cpu, now_ns);

	for (int i = 0; i < 3 && was_paused(cpu, now.ns); i++)
		now = clocks_at(cpu, bpf_ktime_get_ns());
	return now;
}

/* For whatever is beneath a whole work, the own clock stands still from that work's entry. */
INLINE __u64 own_clock_beneath(struct cpu_state *cpu, __u32 slot, __u64 own_ns)
{
	const struct frame *above = frame_at(cpu, slot);

	if_unlikely(slot < cpu->context.depth)
		if (above->start_ns && !above->is_part)
			return above->base_ns;
	return own_ns;
}

SLOW_PATH int drop_top_if_stale(__u32 level, __u32 spared_class)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame = cpu ? top_frame(cpu) : NULL;

	if (!frame || !frame->start_ns || frame->class == spared_class ||
	    (!frame->is_part && frame->level < level))
		return false;
	if (!(frame->flags & FRAME_UNTIMED))
		COUNT_FAULT(cpu, unpaired);
	ONCE(frame->start_ns) = 0;
	ONCE(cpu->context.depth)--;
	return true;
}

/* Drops frames whose exit was missed: parts, and whole works from this level up. */
SLOW_PATH int drop_stale(__u32 level, __u32 spared_class)
{
#pragma nounroll
	for (int i = 0; i < MAX_DEPTH; i++)
		if (!drop_top_if_stale(level, spared_class))
			break;
	return 0;
}

/* Claims the next frame, if there is one. Its slot is the number of atoms under way around it. */
INLINE bool try_push(struct cpu_state *cpu, __u64 *slot)
{
	*slot = ONCE(cpu->context.depth);
	if (unlikely(*slot >= MAX_DEPTH))
		return false;
	ONCE(cpu->context.depth) = *slot + 1;
	barrier();
	return true;
}

INLINE void pop(struct cpu_state *cpu, __u64 slot)
{
	barrier();
	ONCE(cpu->context.depth) = slot;
}

/* When a class is seen only afterwards, it is too late to read a counter at the entry. */
INLINE bool has_counters(enum work_class class)
{
	return settings.nr_counters && !class_has(class, SEEN_AFTERWARDS);
}

/* Says what a frame's atom is, and gives it its row if that is at hand, or else row 0. */
INLINE void describe(struct cpu_state *cpu, struct frame *frame, __u64 slot,
		     const struct entry *entry)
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
	if_unlikely(settings.source_wants)
		frame->source_actor = entry->raise.source_actor;
}

INLINE __u64 task_actor_of(struct cpu_state *cpu, const struct frame *frame, __u32 slot,
			   __u64 now_ns)
{
	const struct frame *parent = frame_at(cpu, slot - 1);

	if (frame->is_part && is_shown(parent->class) && parent->start_ns)
		return parent->task_actor;
	return runs_in_own_thread(cpu, frame->level)
		       ? cpu->displaced_actor
		       : current_actor(cpu, settings.task_wants, 0, now_ns);
}

/* Starts a described frame that needs a new row, a task or counters, or that was interrupted. */
SLOW_PATH int open_slowly(__u32 slot, __u64 now_ns, __u32 is_present)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	if (settings.task_wants && is_shown(frame->class) && slot != SLICE)
		frame->task_actor = task_actor_of(cpu, frame, slot, now_ns);
	frame->row = cached_row(cpu, finest_id(frame));
	if (!frame->row)
		assign_row(slot);
	if (is_present && was_paused(cpu, now_ns)) {
		struct instant now = steady_clocks(cpu, now_ns);

		frame->base_ns = now.own_ns;
		now_ns = now.ns;
	}
	if (has_counters(frame->class))
		update_counters(slot, COUNTER_ENTER);
	barrier();
	ONCE(frame->start_ns) = now_ns;
	return 0;
}

/*
 * Starts the time of a described frame. If the start is the present, an interrupt may have come
 * since the clock was read, and then the clock is read again. Any other start must be exact.
 */
INLINE void open_frame(struct cpu_state *cpu, struct frame *frame, __u64 slot, struct instant start,
		       bool is_present)
{
	frame->base_ns = start.own_ns;
	if (likely(frame->row && !settings.slow_entries &&
		   !(is_present && was_paused(cpu, start.ns)))) {
		barrier();
		ONCE(frame->start_ns) = start.ns;
		return;
	}
	open_slowly(slot, start.ns, is_present);
}

/* Ends a frame's time. Unless it is a part, its CPU time is taken off whatever it interrupted. */
INLINE void close_frame(struct cpu_state *cpu, struct frame *frame, __u32 kind, __u64 now_ns,
			__u64 run_ns, __u64 cpu_ns)
{
	__u64 level = kind >> 8 & 0xffff; /* out of range for a part, too */

	if (level < LEVEL_NONE) {
		ONCE(cpu->context.spent_ns[level]) += cpu_ns;
		ONCE(cpu->context.paused_ns) = now_ns;
		if (likely(finds_holders()))
			add_work_span(cpu, frame->row, now_ns, run_ns);
	}
	ONCE(frame->start_ns) = 0;
}

/*
 * An atom that found its CPU idle, with no other work under way, ended the idle period. So did the
 * callbacks that it called.
 */
INLINE void count_wakeup(const struct cpu_state *cpu, struct sums *sums, __u32 kind, __u64 depth)
{
	bool is_slice = (kind >> 8 & 0xff) == LEVEL_NONE, is_part = kind >> 16 & 0xff;

	if (!is_slice && class_has(kind & 0xff, COUNTS_WAKEUPS) && settings.sees_switches &&
	    cpu->context.thread.is_idle && depth == 1 + is_part)
		sums->extras[IDLE_WAKEUPS]++;
}

/* What an atom adds to the first of its class's extra counters. */
enum extra {
	EXTRA_NOTHING,
	EXTRA_ONE,
	EXTRA_CPU_TIME,
};

/* Closes and records any frame, which stays pushed. */
SLOW_PATH int finish_slowly(__u32 slot, __u64 now_ns, __u64 own_ns, __u32 extra)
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
	if (has_counters(frame->class))
		update_counters(slot, COUNTER_LEAVE);
	if (finds_holders() && !frame->is_part && slot != SLICE) {
		add_open_spans(slot, times.start_ns);
		if (frame->level == LEVEL_THREAD)
			add_queue_span(cpu, frame, times.start_ns, now_ns, times.cpu_ns);
	}
	close_frame(cpu, frame, frame->kind, now_ns, span_length(0, times.run_ns), times.cpu_ns);
	record_atom(frame, times.start_ns, now_ns);

	sums = sums_of(frame);
	if (!sums)
		return 0;
	sums->extras[0] += extra == EXTRA_CPU_TIME ? times.cpu_ns : extra == EXTRA_ONE;
	count_wakeup(cpu, sums, frame->kind, slot + 1);
	if (record_slowly(slot, times.start_ns, times.run_ns, times.cpu_ns) && wants_slow_atoms())
		pass_on_if_slow(slot, times.start_ns, times.run_ns, times.cpu_ns);
	return 0;
}

/* The fast path, for an atom of this kind that ran undisturbed and is no maximum; or false. */
INLINE bool finish_quickly(struct cpu_state *cpu, struct frame *frame, __u32 kind, __u64 now_ns)
{
	struct sums *sums = sums_of(frame);
	struct times times = { .start_ns = frame->start_ns };
	bool can_wait = class_has(kind & 0xff, HAS_DELAY);

	times.cpu_ns = times.run_ns = now_ns - times.start_ns;
	if (can_wait)
		times.delay_ns = times.start_ns -
				 frame->raised_ns; /* if negative, it looks like a maximum */
	if (unlikely(!sums || frame->kind != kind || was_paused(cpu, times.start_ns)))
		return false;
	if_unlikely(settings.nr_counters || is_slow(frame, &times))
		return false;
	/* The maxima are read inside the update, since the collector clears them. */
	begin_update(sums);
	if (unlikely(times.run_ns > sums->run.max_ns))
		return false;
	if (can_wait && frame->raised_ns) {
		if (unlikely(times.delay_ns > sums->delay.max_ns))
			return false;
		add_delay(sums, &times, bucket_of(times.delay_ns));
	}
	close_frame(cpu, frame, kind, now_ns, times.run_ns, times.cpu_ns);
	count_wakeup(cpu, sums, kind, kind >> 16 & 0xff ? cpu->context.depth : 1);
	add_run(sums, &times, bucket_of(times.run_ns));
	end_update(sums);
	record_atom(frame, times.start_ns, now_ns);
	return true;
}

/* Credits an open atom's CPU time so far to its row, before it moves to another row. */
INLINE void credit_time_so_far(struct frame *frame, __u64 own_ns)
{
	struct sums *sums = sums_of(frame);
	__u64 so_far_ns = elapsed(frame->base_ns, own_ns);
	__u64 owed_ns = elapsed(frame->flags & FRAME_MOVED ? frame->moved_ns : 0, so_far_ns);

	frame->moved_ns = so_far_ns;
	frame->flags |= FRAME_MOVED;
	if (sums)
		__sync_fetch_and_add(&sums->moved_ns, owed_ns);
}
