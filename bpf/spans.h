/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's recent past, from which holders.h finds who made an atom wait.
 *
 * The history is a ring with a span for each whole work that has left, and for each task that was
 * seen at a context switch or a tick. The spans are in the order of their ends. A work's span
 * counts only from the end of the span before it, so one that was interrupted is written in pieces.
 * Time that no work's span covers is that of the next task in the ring, as far back as its span
 * reaches.
 *
 * A switch between two user tasks writes nothing, and reads no clock, unless tasks are traced. The
 * scheduler's own records say how long the current task has had the CPU.
 */
#pragma once

#include "bpf/task.h"

/* No offset is trusted for longer, in case the drift has changed since it was measured. */
#define CLOCK_OFFSET_LIFE_NS (500 * NS_PER_MS)

/*
 * At most how much our clock gains on the scheduler's in DRIFT_UNIT ns. The collector measures it.
 */
__s64 clock_drift;

INLINE struct span *history_at(struct cpu_state *cpu, __u64 position)
{
	struct cpu_state *shifted =
		(void *)cpu + bounded(position, settings.history_length) * sizeof(struct span);

	barrier_var(shifted);
	return shifted->history;
}

/* An interrupt between this load and this store loses its own span, which is rare and harmless. */
INLINE struct span *next_span(struct cpu_state *cpu)
{
	__u32 position = ONCE(cpu->context.nr_spans);

	ONCE(cpu->context.nr_spans) = position + 1;
	return history_at(cpu, position);
}

INLINE __u32 span_length(__u64 from_ns, __u64 to_ns)
{
	__u64 ns = elapsed(from_ns, to_ns);

	return ns < MAX_SPAN_NS ? ns : MAX_SPAN_NS;
}

INLINE void add_work_span(struct cpu_state *cpu, __u32 row, __u64 end_ns, __u32 length_ns)
{
	struct span *span = next_span(cpu);

	span->end_ns = end_ns;
	span->length_ns = length_ns;
	span->who = row;
}

SLOW_PATH int add_open_span(__u32 slot, __u32 nr_frames, __u64 until_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	__u64 end_ns;

	if (!cpu || !finds_holders())
		return 0;
	frame = frame_at(cpu, slot);
	end_ns = slot + 1 < nr_frames ? frame_at(cpu, slot + 1)->start_ns : until_ns;
	if (frame->start_ns && end_ns > history_at(cpu, cpu->context.nr_spans - 1)->end_ns)
		add_work_span(cpu, frame->row, end_ns, span_length(frame->start_ns, end_ns));
	return 0;
}

/* Writes what the first frames have had so far: each until the next began, the last until then. */
SLOW_PATH int add_open_spans(__u32 nr_frames, __u64 until_ns)
{
#pragma nounroll
	for (__u32 slot = 0; slot < MAX_DEPTH && slot < nr_frames; slot++)
		add_open_span(slot, nr_frames, until_ns);
	return 0;
}

INLINE void add_task_span(struct cpu_state *cpu, const struct task_id *process, __u64 since_ns,
			  __u64 now_ns)
{
	struct span *span = next_span(cpu);

	span->end_ns = now_ns;
	span->length_ns = span_length(since_ns, now_ns);
	span->who = SPAN_OF_TASK | process->pid;
	span->comm_words[0] = process->words[0];
	span->comm_words[1] = process->words[1];
}

/* Most kernels keep the times at which each task was queued and got its CPU, as for schedstat. */
INLINE bool has_scheduler_times(void)
{
	struct task_struct *task = NULL;

	return bpf_core_field_exists(task->sched_info.last_queued) &&
	       bpf_core_field_exists(task->se.cfs_rq);
}

/* The address of this CPU's run queue, or 0. */
INLINE __u64 run_queue_of(struct cpu_state *cpu)
{
	struct task_struct *task;

	if (has_scheduler_times() && !cpu->run_queue) {
		task = current_task();
		cpu->run_queue = (__u64)BPF_CORE_READ(task, se.cfs_rq, rq);
	}
	return cpu->run_queue;
}

INLINE __u64 read_scheduler_clock(struct cpu_state *cpu)
{
	struct rq *run_queue = (struct rq *)run_queue_of(cpu);

	return has_scheduler_times() ? BPF_CORE_READ(run_queue, clock) : 0;
}

/*
 * What to add to a time on the scheduler's clock to get one on ours. That clock stands still
 * between its updates, so its present value gives an offset that may be too large, and never too
 * small. The least of the recent offsets is therefore the best, after allowing for drift since each
 * was seen.
 */
INLINE __s64 clock_offset_ns(struct cpu_state *cpu, __u64 scheduler_ns, __u64 now_ns)
{
	__u64 age_ns = elapsed(cpu->clock_offset_at_ns, now_ns);
	__s64 earlier_ns = cpu->clock_offset_ns + ((__s64)age_ns * clock_drift >> DRIFT_SHIFT);
	__s64 present_ns = (__s64)(now_ns - scheduler_ns);

	if (age_ns < CLOCK_OFFSET_LIFE_NS && earlier_ns < present_ns)
		return earlier_ns;
	cpu->clock_offset_ns = present_ns;
	cpu->clock_offset_at_ns = now_ns;
	return present_ns;
}

/* The scheduler's clock is read first, since another CPU may advance it at any time. */
INLINE __s64 read_clock_offset_ns(struct cpu_state *cpu)
{
	__u64 scheduler_ns = read_scheduler_clock(cpu);

	return clock_offset_ns(cpu, scheduler_ns, bpf_ktime_get_ns());
}

/* Whether the last switch that was noted is the one that brought this task, which is current. */
INLINE bool came_at_last_switch(const struct cpu_state *cpu, __u32 tid, __u32 flags)
{
	return cpu->last_switch.tid == tid && ((flags & PF_KTHREAD) || user_tasks_are_traced());
}

/* Since when the current task has had this CPU, at least. */
INLINE __u64 current_since_ns(struct cpu_state *cpu, __u64 now_ns)
{
	struct task_struct *task = current_task();

	if (came_at_last_switch(cpu, BPF_CORE_READ(task, pid), BPF_CORE_READ(task, flags)))
		return cpu->last_switch.ns ?: now_ns;
	if (!has_scheduler_times())
		return now_ns;
	return BPF_CORE_READ(task, sched_info.last_arrival) + read_clock_offset_ns(cpu);
}

/* Brings the history up to now, for these frames and for a task known to have been here earlier. */
SLOW_PATH int update_history(__u32 nr_frames, __u64 earlier_ns, __u64 now_ns)
{
	struct cpu_state *cpu = this_cpu();
	struct task_id process = {};
	__u64 since_ns;

	if (!cpu || !finds_holders())
		return 0;
	add_open_spans(nr_frames, now_ns);
	read_process(&process, current_task());
	since_ns = current_since_ns(cpu, now_ns);
	add_task_span(cpu, &process, earlier(since_ns, earlier_ns), now_ns);
	return 0;
}
