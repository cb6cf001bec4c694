/* SPDX-License-Identifier: GPL-2.0 */
/* Adding a finished atom to its row, and passing it on if it was slow. */
#pragma once

#include "bpf/rows.h"

/* Work in a thread that exists to run such work is the affair of whom the thread displaced. */
HOT bool runs_for_host(const struct cpu_state *cpu, enum level level)
{
	return level == LEVEL_THREAD || (level == LEVEL_SOFT && cpu->context.role != ROLE_TASK);
}

/* The task is looked up only when it is needed, or about to be lost in a switch. */
HOT void learn_task(struct cpu_state *cpu, struct frame *frame)
{
	if (frame->flags & FRAME_HAS_TASK)
		return;
	if (runs_for_host(cpu, frame->level))
		frame->task = cpu->host;
	else
		read_process(&frame->task, (struct task_struct *)bpf_get_current_task());
	frame->flags |= FRAME_HAS_TASK;
}

struct times {
	__u64 start_ns;
	__u64 run_ns;
	__u64 cpu_ns;
	__u64 delay_ns;
};

/* The collector reads a row again if it finds these two steps between its own. */
HOT void begin_update(struct sums *sums)
{
	ONCE(sums->steps) |= 1;
	barrier();
}

HOT void end_update(struct sums *sums)
{
	barrier();
	ONCE(sums->steps)++;
}

HOT void add_run(struct sums *sums, const struct times *times)
{
	sums->cpu_ns += times->cpu_ns;
	sums->run.total_ns += times->run_ns;
	barrier();
	sums->run_buckets[bounded(bucket_of(times->run_ns), ROW_BUCKETS)]++;
}

HOT void add_delay(struct sums *sums, const struct times *times)
{
	sums->delayed++;
	sums->delay.total_ns += times->delay_ns;
	barrier();
	sums->delay_buckets[bounded(bucket_of(times->delay_ns), ROW_BUCKETS)]++;
}

HOT void add_untimed(struct sums *sums)
{
	begin_update(sums);
	sums->untimed++;
	end_update(sums);
}

HOT bool is_slow(const struct frame *frame, const struct times *times)
{
	return settings.streaming &&
	       (times->cpu_ns >= settings.slow_cpu_ns || times->run_ns >= settings.slow_run_ns ||
		(frame->raised_ns && times->delay_ns >= settings.slow_delay_ns));
}

HOT void send_slow_atom(struct cpu_state *cpu, struct frame *frame, const struct times *times)
{
	struct slow_atom *atom = bpf_ringbuf_reserve(&ring, sizeof(*atom), 0);

	if (!atom) {
		COUNT_FAULT(cpu, lines);
		return;
	}
	atom->start_ns = times->start_ns;
	atom->run_ns = times->run_ns;
	atom->cpu_ns = times->cpu_ns;
	atom->raised_ns = frame->raised_ns;
	atom->source_party = frame->source_party;
	atom->task = frame->task;
	atom->row = frame->row;
	/* A wake-up would be an interrupt, and so another atom. The collector polls. */
	bpf_ringbuf_submit(atom, BPF_RB_NO_WAKEUP);
}

HOT void set_peak(struct tally *tally, struct peak *peak, __u64 ns, __u64 start_ns,
		  const struct frame *frame)
{
	peak->start_ns = start_ns;
	peak->task = frame->task;
	barrier();
	ONCE(tally->max_ns) = ns;
}

HOT void record_carefully(struct cpu_state *cpu, struct frame *frame, struct sums *sums,
			  const struct times *times)
{
	bool slow = is_slow(frame, times) && is_shown(frame->class) && !is_refused(frame);
	__u64 run_max_ns, delay_max_ns;
	struct times here = *times;

	if (frame->flags & FRAME_MOVED)
		here.cpu_ns = elapsed(frame->moved_ns, times->cpu_ns);
	if (frame->flags & (FRAME_UNTIMED | FRAME_UNCOUNTED)) {
		sums->cpu_ns += here.cpu_ns;
		if (!(frame->flags & FRAME_UNCOUNTED))
			add_untimed(sums);
		return;
	}

	begin_update(sums);
	run_max_ns = ONCE(sums->run.max_ns);
	delay_max_ns = ONCE(sums->delay.max_ns);
	if (slow || here.run_ns > run_max_ns || here.delay_ns > delay_max_ns)
		learn_task(cpu, frame);
	if (here.run_ns > run_max_ns)
		set_peak(&sums->run, &sums->run_peak, here.run_ns, here.start_ns, frame);
	if (here.delay_ns > delay_max_ns)
		set_peak(&sums->delay, &sums->delay_peak, here.delay_ns, frame->raised_ns, frame);
	barrier();
	add_run(sums, &here);
	if (frame->raised_ns)
		add_delay(sums, &here);
	end_update(sums);
	if (slow)
		send_slow_atom(cpu, frame, times);
}
