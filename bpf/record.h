/* SPDX-License-Identifier: GPL-2.0 */
/* Adding a finished atom to its row, and passing it on if it was slow. */
#pragma once

#include "bpf/rows.h"

#define TABLE_DOUBLINGS 7 /* the bucket table is log-linear over this many */
#define TABLE_END_NS ((__u64)BUCKET_TABLE_LEN << HIST_UNIT_SHIFT)

/* BPF cannot count leading zeros, so this scales the time down into a table. */
HOT __u64 bucket_of(__u64 ns)
{
	__u64 bucket = 0;

	if (likely(ns < TABLE_END_NS))
		return settings.buckets[bounded(ns >> HIST_UNIT_SHIFT, BUCKET_TABLE_LEN)];
#pragma unroll
	for (int i = 0; i < 4; i++) {
		ns >>= TABLE_DOUBLINGS;
		bucket += TABLE_DOUBLINGS * HIST_STEPS;
		if (ns < TABLE_END_NS)
			break;
	}
	bucket += ns < TABLE_END_NS
			  ? settings.buckets[bounded(ns >> HIST_UNIT_SHIFT, BUCKET_TABLE_LEN)]
			  : HIST_BUCKETS;
	return bounded(bucket < HIST_BUCKETS ? bucket : HIST_BUCKETS - 1, 256);
}

/* Work in a thread that exists to run such work is the affair of whom the thread displaced. */
HOT bool runs_for_host(const struct cpu_state *cpu, enum level level)
{
	return level == LEVEL_THREAD || (level == LEVEL_SOFT && cpu->role != ROLE_TASK);
}

/* The task is looked up only when it is needed, or about to be lost in a switch. */
HOT struct task_id *task_of(struct cpu_state *cpu, struct frame *frame)
{
	if (frame->flags & FRAME_HAS_TASK)
		return &frame->task;
	if (runs_for_host(cpu, frame->level))
		frame->task = cpu->host;
	else
		read_process(&frame->task, (struct task_struct *)bpf_get_current_task());
	frame->flags |= FRAME_HAS_TASK;
	return &frame->task;
}

RARE int note_peak(__u32 slot, __u32 of_delay, __u64 start_ns, __u64 ns)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	struct sums *sums;
	struct peak *peak;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	sums = element(&rows, frame->row);
	if (!sums)
		return 0;
	peak = of_delay ? &sums->delay_peak : &sums->run_peak;
	peak->start_ns = start_ns;
	peak->task = *task_of(cpu, frame);
	barrier();
	(of_delay ? &sums->delay : &sums->run)->max_ns = ns;
	return 0;
}

RARE int send_slow_atom(__u32 slot, __u64 start_ns, __u64 run_ns, __u64 cpu_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct slow_atom *atom;
	struct frame *frame;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	if (!is_shown(frame->class) || is_refused(frame, frame->class))
		return 0;
	atom = bpf_ringbuf_reserve(&ring, sizeof(*atom), 0);
	if (!atom) {
		COUNT_FAULT(cpu, lines);
		return 0;
	}
	atom->start_ns = start_ns;
	atom->run_ns = run_ns;
	atom->cpu_ns = cpu_ns;
	atom->raised_ns = frame->raised_ns;
	atom->source_party = frame->source_party;
	atom->task = *task_of(cpu, frame);
	atom->row = frame->row;
	/* A wake-up would be an interrupt, and so another atom. The collector polls. */
	bpf_ringbuf_submit(atom, BPF_RB_NO_WAKEUP);
	return 0;
}

HOT void record(struct frame *frame, __u32 slot, struct sums *sums, bool can_wait, __u64 start_ns,
		__u64 run_ns, __u64 cpu_ns)
{
	__u64 raised_ns = can_wait ? frame->raised_ns : 0;
	__u64 steps = sums->steps, row_cpu_ns = cpu_ns, delay_ns = 0;
	__u8 flags = frame->flags;

	if (unlikely(flags & ~FRAME_HAS_TASK)) {
		if (flags & FRAME_MOVED)
			row_cpu_ns = elapsed(frame->moved_ns, cpu_ns);
		if (flags & (FRAME_UNTIMED | FRAME_UNCOUNTED)) {
			sums->cpu_ns += row_cpu_ns;
			if (flags & FRAME_UNCOUNTED)
				return;
			ONCE(sums->steps) = steps + 1;
			ONCE(sums->untimed)++;
			ONCE(sums->steps) = steps + 2;
			return;
		}
	}

	ONCE(sums->steps) = steps + 1;
	barrier();
	sums->cpu_ns += row_cpu_ns;
	sums->run.total_ns += run_ns;
	sums->run_buckets[bucket_of(run_ns)]++;
	if (unlikely(run_ns > sums->run.max_ns))
		note_peak(slot, false, start_ns, run_ns);
	if (raised_ns) {
		delay_ns = elapsed(raised_ns, start_ns);
		sums->delayed++;
		sums->delay.total_ns += delay_ns;
		sums->delay_buckets[bucket_of(delay_ns)]++;
		if (unlikely(delay_ns > sums->delay.max_ns))
			note_peak(slot, true, raised_ns, delay_ns);
	}
	barrier();
	ONCE(sums->steps) = steps + 2;

	if (settings.streaming &&
	    unlikely(cpu_ns >= settings.slow_cpu_ns || run_ns >= settings.slow_run_ns ||
		     (raised_ns && delay_ns >= settings.slow_delay_ns)))
		send_slow_atom(slot, start_ns, run_ns, cpu_ns);
}
