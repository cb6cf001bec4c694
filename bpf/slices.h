/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time slices, which are the atoms of tasks. The current task's is in the frame SLICE, beside the
 * stack. Splits and filters see the task itself, while a maximum names the task before it.
 */
#pragma once

#include "bpf/engine.h"

#define SLICE_CLASS ((enum work_class)__builtin_ctz(classes_with(IS_TASK)))
#define SLICE_KIND KIND(SLICE_CLASS, LEVEL_NONE, false, FRAME_HAS_TASK)

INLINE bool slices_are_traced(void)
{
	return settings.traced & classes_with(IS_TASK);
}

/* A task's own clock stands still from the entry of the outermost work on it. */
INLINE struct instant slice_clocks(struct cpu_state *cpu, __u64 now_ns)
{
	if_unlikely(cpu->context.depth)
		if (cpu->frames[0].start_ns)
			return (struct instant){ now_ns, cpu->frames[0].base_ns };
	return clocks_at(cpu, now_ns);
}

INLINE struct entry slice_entry(__u32 tid, const char *name, __u64 name_address)
{
	return (struct entry){ .class = SLICE_CLASS,
			       .level = LEVEL_NONE,
			       .number = tid,
			       .text = name_address,
			       .hash = mix_name(0, name) };
}

INLINE __u64 comm_address(__u64 task)
{
	return FIELD_AT(task, struct task_struct, comm);
}

/* For the current task, which got the CPU at some unknown time. */
INLINE struct entry untimed_entry(struct cpu_state *cpu, __u64 task, __u64 now_ns)
{
	struct task_id thread = {};
	struct entry entry;

	read_thread(&thread, (struct task_struct *)task);
	entry = slice_entry(thread.pid, thread.comm, comm_address(task));
	entry.flags = FRAME_UNTIMED;
	if (settings.task_wants)
		cpu->frames[SLICE].task_actor = current_actor(cpu, settings.task_wants, 0, now_ns);
	return entry;
}

/* Opens a slice for the current task, if it has none. */
SLOW_PATH int adopt_slice(void)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();
	struct entry entry;

	if (!cpu || cpu->frames[SLICE].start_ns)
		return 0;
	entry = untimed_entry(cpu, bpf_get_current_task(), now_ns);
	enter_past(cpu, SLICE, &entry, slice_clocks(cpu, now_ns));
	return 0;
}

/* The open slice goes on under another identity, and so in another row. */
INLINE void rename_slice(struct cpu_state *cpu, const struct entry *entry)
{
	describe(cpu, &cpu->frames[SLICE], SLICE, entry);
	assign_row(SLICE);
}

/*
 * The current task is not the one that was last switched to, so the kernel withheld a switch. Each
 * of the two tasks counts one slice of unknown length. The time since the last switch goes to the
 * current one, unless the CPU has been offline, which is no task's time.
 */
SLOW_PATH int hand_over_slice(void)
{
	__u64 task = bpf_get_current_task();
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	struct entry entry;
	struct sums *sums;

	if (!cpu)
		return 0;
	frame = &cpu->frames[SLICE];
	sums = sums_of(frame);
	/* A thread that calls exec takes its leader's id, but it is still the same task. */
	if (!frame->start_ns || frame->text == comm_address(task) || !sums)
		return 0;
	COUNT_FAULT(cpu, switches);
	add_untimed(sums);
	if (may_be_offline(&cpu->context, frame)) {
		ONCE(frame->start_ns) = 0;
		return adopt_slice();
	}
	entry = untimed_entry(cpu, task, bpf_ktime_get_ns());
	rename_slice(cpu, &entry);
	return 0;
}

/* Makes sure that the open slice is that of the current thread, which has this id. */
INLINE void check_slice(const struct cpu_state *cpu, __u32 tid)
{
	if_unlikely(cpu->frames[SLICE].number != tid)
		hand_over_slice();
}

INLINE void leave_slice(struct cpu_state *cpu, struct task_struct *task, bool sleeps, __u64 now_ns)
{
	struct frame *frame = &cpu->frames[SLICE];

	if (likely(frame->start_ns)) {
		check_slice(cpu, task->pid);
		if_unlikely(cpu->context.depth || !finish_quickly(cpu, frame, SLICE_KIND, now_ns))
			finish_slowly(SLICE, now_ns, slice_clocks(cpu, now_ns).own_ns,
				      EXTRA_NOTHING);
	}
	/* It may have been woken before it got to sleep, and then it never waited. */
	if (!sleeps)
		consume_raise(SLICE_CLASS, address_of(task, &cpu->switch_scratch), now_ns,
			      ITEM_IDLE);
}

INLINE void enter_slice(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
			__u64 now_ns)
{
	__u64 address = address_of(next, &cpu->switch_scratch);
	struct frame *frame = &cpu->frames[SLICE];
	struct raise raise = consume_raise(SLICE_CLASS, address, now_ns, ITEM_IDLE);
	struct entry entry = slice_entry(next->pid, next->comm, comm_address(address));

	entry.raise = raise;
	entry.flags = FRAME_HAS_TASK;
	load_task_id(&frame->task, prev->tgid, prev->group_leader);
	if_unlikely(settings.task_wants) {
		__u64 cgroups = has_cgroups() ? address_of(next->cgroups, &cpu->switch_scratch) : 0;

		frame->task_actor = recall_actor(cpu, settings.task_wants, address, 0,
						 mix(address, cgroups) + entry.number, now_ns);
	}
	enter_past(cpu, SLICE, &entry, slice_clocks(cpu, now_ns));
}

/* After an exec, the rest of the slice belongs under the new name. */
SEC("?raw_tp/task_rename")
int BPF_PROG(slices__watch_renames, __u64 task, const char *new_name)
{
	struct task_id thread = { .pid = bpf_get_current_pid_tgid() };
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	struct entry entry;

	if (!cpu || task != bpf_get_current_task() || !cpu->frames[SLICE].start_ns)
		return 0;
	frame = &cpu->frames[SLICE];
	bpf_probe_read_kernel_str(thread.comm, sizeof(thread.comm), new_name);
	credit_time_so_far(frame, steady_clocks(cpu, bpf_ktime_get_ns()).own_ns);
	entry = slice_entry(thread.pid, thread.comm, (__u64)new_name);
	entry.flags = frame->flags;
	entry.raise = (struct raise){ frame->raised_ns, frame->source_actor };
	rename_slice(cpu, &entry);
	frame->text = comm_address(task); /* the new name is not there yet, but will be */
	return 0;
}
