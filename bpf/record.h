/* SPDX-License-Identifier: GPL-2.0 */
/* Adding a finished atom to its row, and passing it on if it was slow. */
#pragma once

#include "bpf/holders.h"
#include "bpf/profile.h"
#include "bpf/recorder.h"
#include "bpf/ring.h"

#define RING_TRIES 8

MAP(ARRAY, ring_heads, __u32, struct ring_head, 1, BPF_F_MMAPABLE);
MAP(ARRAY, ring_slots, __u32, struct ring_slot, 1, BPF_F_MMAPABLE); /* ring after ring */

/*
 * Whether work of this level is running in a kernel thread that exists to run it. The atom's task
 * is then not that thread, but the task that the thread displaced.
 */
INLINE bool runs_in_own_thread(const struct cpu_state *cpu, enum level level)
{
	return level == LEVEL_THREAD || (level == LEVEL_SOFT && cpu->context.role != ROLE_TASK);
}

/* An atom's task is looked up only when it is needed, or before a switch would hide it. */
INLINE void learn_task(struct cpu_state *cpu, struct frame *frame)
{
	if (frame->flags & FRAME_HAS_TASK)
		return;
	if (runs_in_own_thread(cpu, frame->level))
		frame->task = cpu->displaced;
	else
		read_process(&frame->task, current_task());
	frame->flags |= FRAME_HAS_TASK;
}

struct times {
	__u64 start_ns;
	__u64 run_ns;
	__u64 cpu_ns;
	__u64 delay_ns;
};

/* The writer's side of a seqlock. The collector reads a row again if it meets an update. */
INLINE void begin_update(struct sums *sums)
{
	ONCE(sums->sequence) |= 1;
	barrier();
}

INLINE void end_update(struct sums *sums)
{
	barrier();
	ONCE(sums->sequence)++;
}

SLOW_PATH __u64 find_bucket(__u64 ns)
{
	return bucket_of(ns);
}

INLINE void add_run(struct sums *sums, const struct times *times, __u64 bucket)
{
	sums->cpu_ns += times->cpu_ns;
	sums->run.total_ns += times->run_ns;
	barrier();
	sums->run_buckets[bounded(bucket, ROW_BUCKETS)]++;
}

INLINE void add_delay(struct sums *sums, const struct times *times, __u64 bucket)
{
	sums->delayed++;
	sums->delay.total_ns += times->delay_ns;
	barrier();
	sums->delay_buckets[bounded(bucket, ROW_BUCKETS)]++;
}

INLINE void add_untimed(struct sums *sums)
{
	begin_update(sums);
	sums->untimed++;
	end_update(sums);
}

INLINE bool wants_slow_atoms(void)
{
	return settings.streaming || settings.profiles_only_slow;
}

INLINE bool is_slow(const struct frame *frame, const struct times *times)
{
	return wants_slow_atoms() &&
	       (times->cpu_ns >= settings.slow_cpu_ns || times->run_ns >= settings.slow_run_ns ||
		(frame->raised_ns && times->delay_ns >= settings.slow_delay_ns));
}

/* Claims a slot of this CPU's ring, and gives its position plus one; or 0 if the ring is full. */
SLOW_PATH __u64 claim_ring_position(__u32 ring)
{
	struct ring_head *head = element(&ring_heads, ring);
	__u64 length = settings.ring_length;

	for (int i = 0; head && i < RING_TRIES; i++) {
		__u64 position = ONCE(head->position), lap = position / length;
		struct ring_slot *slot = element(&ring_slots, ring * length + position % length);

		if (!slot || ring_is_full_at(slot, lap))
			break;
		if (ring_claim(head, slot, lap))
			return position + 1;
	}
	return 0;
}

/* The collector polls the rings. Waking it would take an interrupt, and so make another atom. */
INLINE void send_slow_atom(struct cpu_state *cpu, struct frame *frame, const struct times *times)
{
	__u64 claimed = claim_ring_position(cpu->ring), length = settings.ring_length;
	struct ring_slot *slot = element(&ring_slots, cpu->ring * length + (claimed - 1) % length);

	if (!claimed || !slot) {
		COUNT_FAULT(cpu, lines);
		return;
	}
	slot->atom.start_ns = times->start_ns;
	slot->atom.run_ns = times->run_ns;
	slot->atom.cpu_ns = times->cpu_ns;
	slot->atom.raised_ns = frame->raised_ns;
	slot->atom.source_actor = frame->source_actor;
	slot->atom.holder = holder_of(frame);
	slot->atom.task = frame->task;
	slot->atom.row = frame->row;
	if (is_recording())
		slot->atom.tid = bpf_get_current_pid_tgid();
	ONCE(slot->seal) = ring_seal(slot, claimed - 1);
}

INLINE void set_peak(struct tally *tally, struct peak *peak, __u64 ns, __u64 start_ns,
		     const struct frame *frame, __u64 holder)
{
	peak->start_ns = start_ns;
	peak->task = frame->task;
	peak->holder = holder;
	barrier();
	ONCE(tally->max_ns) = ns;
}

INLINE void note_peaks(struct cpu_state *cpu, struct frame *frame, struct sums *sums,
		       const struct times *times)
{
	__u64 run_max_ns = ONCE(sums->run.max_ns), delay_max_ns = ONCE(sums->delay.max_ns);

	if (times->run_ns > run_max_ns || times->delay_ns > delay_max_ns)
		learn_task(cpu, frame);
	if (times->run_ns > run_max_ns)
		set_peak(&sums->run, &sums->run_peak, times->run_ns, times->start_ns, frame, 0);
	if (times->delay_ns > delay_max_ns)
		set_peak(&sums->delay, &sums->delay_peak, times->delay_ns, frame->raised_ns, frame,
			 holder_of(frame));
}

INLINE struct times times_of(const struct frame *frame, __u64 start_ns, __u64 run_ns, __u64 cpu_ns)
{
	return (struct times){ start_ns, run_ns, cpu_ns,
			       frame->raised_ns ? elapsed(frame->raised_ns, start_ns) : 0 };
}

SLOW_PATH int pass_on_if_slow(__u32 slot, __u64 start_ns, __u64 run_ns, __u64 cpu_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	struct times times;

	if (!cpu || !wants_slow_atoms())
		return 0;
	frame = frame_at(cpu, slot);
	times = times_of(frame, start_ns, run_ns, cpu_ns);
	if (!is_slow(frame, &times) || !is_shown(frame->class) || is_refused(frame))
		return 0;
	if (settings.streaming) {
		learn_task(cpu, frame);
		send_slow_atom(cpu, frame, &times);
	}
	if (settings.profiles_only_slow)
		profile_slow_atom(slot, start_ns, cpu_ns, times.delay_ns);
	return 0;
}

/* Adds any atom to its row. Its frame has been closed. Returns whether the atom was timed. */
SLOW_PATH int record_slowly(__u32 slot, __u64 start_ns, __u64 run_ns, __u64 cpu_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame = cpu ? frame_at(cpu, slot) : NULL;
	struct sums *sums = frame ? sums_of(frame) : NULL;
	struct times here;

	if (!sums)
		return false;
	here = times_of(frame, start_ns, run_ns, cpu_ns);
	if (frame->flags & FRAME_MOVED)
		here.cpu_ns = elapsed(frame->moved_ns, cpu_ns);
	if (frame->flags & (FRAME_UNTIMED | FRAME_UNCOUNTED)) {
		sums->cpu_ns += here.cpu_ns;
		if (!(frame->flags & FRAME_UNCOUNTED))
			add_untimed(sums);
		return false;
	}

	begin_update(sums);
	note_peaks(cpu, frame, sums, &here);
	barrier();
	add_run(sums, &here, find_bucket(run_ns));
	if (frame->raised_ns)
		add_delay(sums, &here, find_bucket(here.delay_ns));
	end_update(sums);
	return true;
}
