/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder. Each CPU writes all that it runs to a long ring of records, and the stacks
 * of its ticks and sleeps to a second ring. Nothing more is done here when an atom is slow: the
 * collector then reads the rings (src/collect/cpu_log.h).
 *
 * Only its own CPU writes a ring, so there is no lock. Records are in the order of their times,
 * but for the odd one that was interrupted on its way here.
 */
#pragma once

#include "bpf/profile_shared.h"
#include "bpf/recorder_shared.h"
#include "bpf/ticks.h"

/* A stack costs microseconds, so a shorter sleep or a less late timer gets none. */
#define MIN_RECORDED_SLEEP_NS (50 * NS_PER_US)
#define MIN_RECORDED_LATENESS_NS (100 * NS_PER_US)

/* Both hold ring after ring. */
MAP(ARRAY, records, __u32, struct record, 1, BPF_F_MMAPABLE);
MAP(ARRAY, recorded_stacks, __u32, struct recorded_stack, 1, BPF_F_MMAPABLE);

/* An interrupt between this load and this store loses its own records, which is very rare. */
INLINE void *next_in_ring(void *rings, const struct cpu_state *cpu, __u64 *head, __u32 length)
{
	__u64 position = ONCE(*head);

	ONCE(*head) = position + 1;
	return element(rings, cpu->context.cpu * length + (position & (length - 1)));
}

SLOW_PATH int add_record(__u32 tag, __u32 number, __u64 ns, __u64 first_word, __u64 second_word)
{
	struct cpu_state *cpu = this_cpu();
	struct record *record;

	if (!is_recording() || !cpu)
		return 0;
	record = next_in_ring(&records, cpu, &cpu->recorder.nr_records, settings.log_length);
	if (!record)
		return 0;
	record->tag = tag;
	record->row = number;
	record->words[0] = first_word;
	record->words[1] = second_word;
	barrier();
	ONCE(record->ns) = ns;
	return 0;
}

/* Call when an atom has ended. A time slice needs no record but that of its switch. */
INLINE void record_atom(const struct frame *frame, __u64 start_ns, __u64 now_ns)
{
	if_unlikely(is_recording() && !class_has(frame->class, IS_TASK))
		add_record(record_tag(RECORD_WORK, 0), frame->row, now_ns, start_ns,
			   frame->is_part);
}

INLINE void record_event(enum record_kind kind, __u32 tid, __u32 number, __u64 now_ns)
{
	add_record(record_tag(kind, tid), number, now_ns, 0, 0);
}

SLOW_PATH int record_frames(__u32 kind, __u32 nr_frames, __u64 now_ns)
{
	struct cpu_state *cpu = this_cpu();

#pragma nounroll
	for (__u32 slot = 0; is_recording() && cpu && slot < MAX_DEPTH && slot < nr_frames;
	     slot++) {
		struct frame *frame = frame_at(cpu, slot);

		if (frame->start_ns)
			add_record(record_tag(kind, 0), frame->row, now_ns, frame->start_ns,
				   frame->is_part);
	}
	return 0;
}

INLINE void record_task(const struct cpu_state *cpu, enum record_kind kind, __u64 now_ns)
{
	const struct task_id *process = &cpu->recorder.process;

	add_record(record_tag(kind, cpu->recorder.tid), process->pid, now_ns, process->words[0],
		   process->words[1]);
}

/* Records the current task and its first frames, so that a reader need look no further. */
SLOW_PATH int record_present(__u32 nr_frames, __u64 now_ns)
{
	struct cpu_state *cpu = this_cpu();

	if (!is_recording() || !cpu)
		return 0;
	record_frames(RECORD_OPEN, nr_frames, now_ns);
	read_process(&cpu->recorder.process, current_task());
	cpu->recorder.tid = bpf_get_current_pid_tgid();
	record_task(cpu, RECORD_TASK, now_ns);
	return 0;
}

INLINE void note_recorded_task(struct cpu_state *cpu, struct task_struct *task)
{
	load_task_id(&cpu->recorder.process, task->tgid, task->group_leader);
	cpu->recorder.tid = task->pid;
}

/* Call before the frames are parked. */
INLINE void record_switch(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
			  __u64 now_ns)
{
	if_unlikely(cpu->context.depth)
		record_frames(RECORD_WORK, cpu->context.depth, now_ns);
	note_recorded_task(cpu, prev);
	record_task(cpu, RECORD_SWITCH, now_ns);
	note_recorded_task(cpu, next);
}

/* A worker that wakes another is handing its pool over, so the wait before that was behind it. */
INLINE void record_wake_up(struct cpu_state *cpu, __u32 tid, __u64 now_ns)
{
	const struct frame *top = top_frame(cpu);
	bool by_worker = cpu->context.role == ROLE_WORKER && (!top || top->level == LEVEL_THREAD);

	record_event(RECORD_WAKE, tid, by_worker ? cpu->context.thread.pid : 0, now_ns);
}

/* A task that is being woken also changes its CPU, but it has not waited on the old one. */
SEC("?tp_btf/sched_migrate_task")
int BPF_PROG(recorder__watch_moves, struct task_struct *task)
{
	if (BPF_CORE_READ_BITFIELD_PROBED(task, on_rq))
		record_event(RECORD_MOVE, task->pid, read_cpu(task), bpf_ktime_get_ns());
	return 0;
}

INLINE struct recorded_stack *begin_stack(struct cpu_state *cpu, enum stack_kind kind,
					  __u64 length_ns)
{
	struct recorded_stack *stack = next_in_ring(&recorded_stacks, cpu, &cpu->recorder.nr_stacks,
						    settings.log_length / RECORDS_PER_STACK);

	if (stack) {
		stack->kind = kind;
		stack->length_ns = length_ns;
		stack->modules_freed = modules_freed;
	}
	return stack;
}

/* Records the stack beneath an interrupt that began at this time. */
INLINE void record_sample(void *ctx, struct cpu_state *cpu, enum stack_kind kind, __u64 length_ns,
			  __u64 interrupted_ns)
{
	struct recorded_stack *stack = begin_stack(cpu, kind, length_ns);

	if (stack && bpf_get_stack(ctx, stack->frames, sizeof(stack->frames), 0) >= 0)
		ONCE(stack->ns) = interrupted_ns;
}

/* Call when the frames of a task that is getting its CPU have been put back. */
INLINE void record_sleep(struct cpu_state *cpu, struct task_struct *task)
{
	struct recorded_stack *stack;

	if (likely(!is_recording()) || cpu->sampler.away_ns < MIN_RECORDED_SLEEP_NS)
		return;
	stack = begin_stack(cpu,
			    cpu->frames[0].flags & FRAME_PREEMPTED ? STACK_PREEMPTED : STACK_SLEPT,
			    cpu->sampler.away_ns);
	if (stack && bpf_get_task_stack(task, stack->frames, sizeof(stack->frames), 0) >= 0)
		ONCE(stack->ns) = cpu->context.paused_ns;
}

/*
 * Call at the entry of the timer interrupt, whose frame has this slot. One that is late comes just
 * where interrupts are turned on again, so its stack stands for all of that time.
 */
INLINE void record_tick(void *ctx, struct cpu_state *cpu, __u32 slot, __u64 late_ns, __u64 now_ns)
{
	__u64 gap_ns = now_ns - cpu->recorder.tick_ns;
	bool is_late = late_ns >= later(MIN_RECORDED_LATENESS_NS,
					earlier(settings.slow_delay_ns, MIN_TICK_NS));

	if (gap_ns < MIN_TICK_NS && !is_late)
		return;
	cpu->recorder.tick_ns = now_ns;
	record_present(slot, now_ns);
	if (cpu->sampler.is_on &&
	    (is_late || (cpu->sampler.at_tick && (slot || cpu->recorder.tid))))
		record_sample(ctx, cpu, STACK_SAMPLED_AT_TICK,
			      earlier(gap_ns, settings.sample_period_ns + late_ns), now_ns);
}
