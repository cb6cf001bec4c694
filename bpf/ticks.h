/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timer interrupt: how late it came, and a sample of who it interrupted.
 *
 * Samples reach back much further than the history, and so find the holder of a long wait. A stack
 * costs microseconds, so one is taken only while it is likely to be wanted.
 */
#pragma once

#include "bpf/holders.h"

/* Timer interrupts may come at any rate. Only those this far apart are sampled: the ticks. */
#define MIN_TICK_NS (900 * NS_PER_US)
#define MAX_TICK_NS (11 * NS_PER_MS)

/* Later than this, the timer itself has been held up long enough to want a stack. */
#define LATE_TIMER_NS NS_PER_MS

/* The CPU's timer, if it is programmed for one interrupt at a time; or else 0. */
INLINE __u64 find_timer_device(struct cpu_state *cpu)
{
	struct clock_event_device *device;
	struct tick_device *tick;

	if (!settings.tick_device_offset || !run_queue_of(cpu))
		return 0;
	tick = (struct tick_device *)(cpu->run_queue + settings.tick_device_offset);
	device = BPF_CORE_READ(tick, evtdev);
	return BPF_CORE_READ(tick, mode) == TICKDEV_MODE_ONESHOT ? (__u64)device : 0;
}

/* The time that the timer interrupt now under way was programmed for, or 0 if that is unknown. */
INLINE __u64 timer_due_ns(struct cpu_state *cpu, __u64 now_ns)
{
	struct clock_event_device *device = (struct clock_event_device *)cpu->timer_device;
	__u64 due_ns = device ? BPF_CORE_READ(device, next_event) : 0;

	/* It may come a little early. Much earlier, it has been programmed anew or turned off. */
	if (due_ns < tracing_since_ns || due_ns > now_ns + MIN_TICK_NS)
		return 0;
	/* Newer kernels leave a time here that had already passed, and set a flag. */
	if (bpf_core_field_exists(device->next_event_forced) &&
	    BPF_CORE_READ_BITFIELD_PROBED(device, next_event_forced))
		return 0;
	return earlier(due_ns, now_ns);
}

/*
 * Whether the last tick found the current task in user space, going by what that tick charged it.
 */
INLINE bool was_in_user_space(struct cpu_state *cpu)
{
	struct task_struct *task = current_task();
	__u64 before_ns = cpu->user_time_at_tick_ns;

	cpu->user_time_at_tick_ns = BPF_CORE_READ(task, utime);
	return cpu->user_time_at_tick_ns != before_ns;
}

INLINE bool anything_waits(struct cpu_state *cpu, __u32 slot)
{
	struct rq *run_queue = (struct rq *)run_queue_of(cpu);
	__u64 unserved = 0;

#pragma unroll
	for (int i = 0; i < NR_SOFTIRQS; i++)
		unserved |= cpu->vectors[i].first.ns ^ cpu->vectors[i].served_ns;
	/* A work may have others behind it on its queue. */
	return unserved || slot ||
	       (has_scheduler_times() && BPF_CORE_READ(run_queue, nr_running) > 1);
}

/* Who has had the CPU since the last tick, as well as one look can tell. */
INLINE struct span who_is_running(struct cpu_state *cpu, __u32 slot, __u64 gap_ns, bool is_idle)
{
	__u64 interrupts_ns = cpu->context.spent_ns[LEVEL_HARD] - cpu->interrupts_at_tick_ns;
	struct span last = *history_at(cpu, cpu->context.nr_spans - 1);
	struct frame *frame = frame_at(cpu, slot - 1);
	struct task_id process = {};

	cpu->interrupts_at_tick_ns += interrupts_ns;
	/* A tick never lands inside another interrupt, however much of the time those take. */
	if (interrupts_ns > gap_ns / 2 && interrupts_ns <= gap_ns && !(last.who & SPAN_OF_TASK))
		return (struct span){ .who = last.who };
	if (slot && frame->start_ns)
		return (struct span){ .who = frame->row };
	if (is_idle)
		process.words[0] = PREFIX_IDLE;
	else
		read_process(&process, current_task());
	return (struct span){ .who = SPAN_OF_TASK | process.pid,
			      .comm_words = { process.words[0], process.words[1] } };
}

/* Adds a sample and brings the history up to date. Returns whether to take a stack too. */
SLOW_PATH int sample_tick(__u32 slot, __u64 due_ns, __u64 now_ns)
{
	struct cpu_state *cpu = this_cpu();
	__u64 late_ns, gap_ns, since_ns;
	struct span *sample, running;
	bool same, is_idle;

	if (!cpu || !finds_holders())
		return false;
	late_ns = due_ns ? elapsed(due_ns, now_ns) : 0;
	gap_ns = now_ns - cpu->tick_ns;
	cpu->tick_ns = now_ns;
	/* A device that has been replaced or made periodic has no time that it is due. */
	if (!due_ns)
		cpu->timer_device = find_timer_device(cpu);
	/* The switches to and from idle are seen, so they keep the history and the clocks. */
	is_idle = !bpf_get_current_pid_tgid() && !cpu->last_switch.tid;
	cpu->in_tick = !is_idle;
	running = who_is_running(cpu, slot, gap_ns, is_idle);
	/* No switch can have come while the interrupt was held up. */
	if (!is_idle)
		update_history(slot, now_ns - late_ns, now_ns);

	/* After a time without ticks, the sample stands only for the time slice so far. */
	since_ns = now_ns - gap_ns;
	if (gap_ns > MAX_TICK_NS + late_ns) {
		__u64 slice_ns = history_at(cpu, cpu->context.nr_spans - 1)->length_ns;

		since_ns = later(since_ns, is_idle ? cpu->last_switch.ns : now_ns - slice_ns);
	}
	sample = sample_at(cpu, cpu->nr_samples - 1);
	same = sample->who == running.who;
	if (same && sample->end_ns == since_ns && sample->length_ns + gap_ns < MAX_SPAN_NS)
		since_ns -= sample->length_ns;
	else
		sample = sample_at(cpu, cpu->nr_samples++);
	running.end_ns = now_ns;
	running.length_ns = span_length(since_ns, now_ns);
	*sample = running;

	if (running.who == SPAN_OF_TASK) /* idle */
		return false;
	same &= !was_in_user_space(cpu) || !(running.who & SPAN_OF_TASK);
	return late_ns >= LATE_TIMER_NS || (same && anything_waits(cpu, slot));
}

/* Keeps the latest stack of each holder. That of a late timer is never replaced by the next. */
INLINE void catch_stack(void *ctx, struct cpu_state *cpu, __u64 late_ns)
{
	struct span *sample = sample_at(cpu, cpu->nr_samples - 1);
	struct caught *caught = &cpu->caught[bounded(cpu->nr_caught - 1, NR_CAUGHT)];
	bool after_late = caught->when.length_ns >= LATE_TIMER_NS &&
			  caught->when.who == sample->who &&
			  sample->end_ns - caught->when.end_ns < caught->when.length_ns;

	/* While it is the larger part of the recent past, it also says more than a newer one. */
	if (after_late && late_ns < LATE_TIMER_NS)
		return;
	if (caught->when.who != sample->who || caught->when.length_ns >= LATE_TIMER_NS)
		caught = &cpu->caught[bounded(cpu->nr_caught++, NR_CAUGHT)];
	caught->when = *sample;
	caught->when.length_ns = span_length(0, late_ns);
	bpf_get_stack(ctx, caught->stack, sizeof(caught->stack), 0);
}

/* Call at the entry of the timer interrupt, whose frame has this slot. Gives when it was due. */
INLINE __u64 enter_timer_interrupt(void *ctx, struct cpu_state *cpu, __u32 slot, __u64 now_ns)
{
	__u64 due_ns = timer_due_ns(cpu, now_ns);

	if (now_ns - cpu->tick_ns >= MIN_TICK_NS && sample_tick(slot, due_ns, now_ns))
		catch_stack(ctx, cpu, due_ns ? elapsed(due_ns, now_ns) : 0);
	return due_ns;
}

/* Call after its exit. If it ran the scheduler's tick, the scheduler's clock is fresh. */
INLINE void leave_timer_interrupt(struct cpu_state *cpu)
{
	if (!cpu->in_tick)
		return;
	cpu->in_tick = false;
	if (has_scheduler_times())
		read_clock_offset_ns(cpu);
}
