/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time slices, which are the atoms of tasks. The current task's is in the frame SLICE, beside the
 * stack. For a user task, splits and filters see the task itself, and a maximum names the task
 * before it. For a kernel thread, as for all kernel work, both see the task that it displaced.
 */
#pragma once

#include "bpf/run_queue.h"

INLINE bool slices_are_traced(void)
{
	return settings.traced & classes_with(IS_TASK);
}

INLINE struct instant slice_clocks(struct cpu_state *cpu, __u64 now_ns)
{
	return (struct instant){ now_ns, own_clock_beneath(cpu, 0, clocks_at(cpu, now_ns).own_ns) };
}

INLINE struct entry slice_entry(enum work_class class, __u32 tid, const char *name,
				__u64 name_address)
{
	/* A row's key adds the number to the hash. Taking it off here gives namesakes one row. */
	__u32 ignored = settings.tasks_by_comm && is_user_task(class) ? tid : 0;

	return (struct entry){ .class = class,
			       .level = LEVEL_NONE,
			       .number = tid,
			       .text = name_address,
			       .hash = mix_name(0, name) - ignored };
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
	entry = slice_entry(read_class((struct task_struct *)task), thread.pid, thread.comm,
			    comm_address(task));
	entry.flags = FRAME_UNTIMED;
	if (settings.task_wants)
		cpu->frames[SLICE].task_actor =
			is_user_task(entry.class)
				? current_actor(cpu, settings.task_wants, 0, now_ns)
				: 0;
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
	if (is_traced(entry.class))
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
 * current one, unless the CPU has been offline, which is no task's time. Returns whether it
 * has closed the slice, so that the current task needs a new one.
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
	entry = untimed_entry(cpu, task, bpf_ktime_get_ns());
	/* Time that an interval already has under the first task stays there. */
	if (cpu->reported_slice.start_ns == frame->start_ns) {
		__u64 moved_ns = frame->flags & FRAME_MOVED ? frame->moved_ns : 0;

		credit_time_so_far(frame, frame->base_ns + moved_ns + cpu->reported_slice.cpu_ns);
		cpu->reported_slice.start_ns = 0;
	}
	if (may_be_offline(&cpu->context, frame) || !is_traced(entry.class)) {
		ONCE(frame->start_ns) = 0;
		return true;
	}
	entry.flags |= frame->flags & FRAME_MOVED;
	rename_slice(cpu, &entry);
	return 0;
}

/* Makes sure that the open slice is that of the current thread, which has this id. */
INLINE void check_slice(const struct cpu_state *cpu, __u32 tid)
{
	if_unlikely(cpu->frames[SLICE].number != tid && cpu->frames[SLICE].start_ns)
		if (hand_over_slice())
			adopt_slice();
}

INLINE void leave_slice(struct cpu_state *cpu, struct task_struct *task, __u64 now_ns)
{
	struct frame *frame = &cpu->frames[SLICE];

	check_slice(cpu, task->pid);
	if_unlikely(!frame->start_ns) {
		/* One that was seen to come has only since become a task of this class. */
		if (!is_traced(class_of(task)) || cpu->context.role == ROLE_UNKNOWN ||
		    cpu->last_switch.tid == (__u32)task->pid)
			return;
		/* The switch to it was withheld. It counts one slice of unknown length. */
		COUNT_FAULT(cpu, switches);
		adopt_slice();
	}
	if_unlikely(cpu->context.depth ||
		    !finish_quickly(cpu, frame,
				    KIND(frame->class, LEVEL_NONE, false, FRAME_HAS_TASK), now_ns))
		finish_slowly(SLICE, now_ns, slice_clocks(cpu, now_ns).own_ns, EXTRA_NOTHING);
}

INLINE void enter_slice(struct cpu_state *cpu, struct task_struct *next, __u64 now_ns)
{
	struct frame *frame = &cpu->frames[SLICE];
	enum work_class class = class_of(next);
	struct entry entry;
	__u64 address;

	if (!is_traced(class))
		return;
	address = address_of(next, &cpu->switch_scratch);
	entry = slice_entry(class, next->pid, next->comm, comm_address(address));
	entry.raise = end_wait(cpu, class, next, address, now_ns);
	entry.flags = FRAME_HAS_TASK;
	if (!is_user_task(class)) {
		frame->task = cpu->displaced;
		frame->task_actor = cpu->displaced_actor;
	} else {
		frame->task = cpu->leaving;
		if_unlikely(settings.task_wants)
			frame->task_actor = recall_actor(cpu, settings.task_wants, address, 0,
							 mix(address, entry.number), now_ns);
	}
	enter_past(cpu, SLICE, &entry, slice_clocks(cpu, now_ns));
	learn_holder_if_needed(frame, SLICE, entry.raise.ns, now_ns);
	profile_delay(frame, SLICE, entry.raise.ns, now_ns);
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
	entry = slice_entry(frame->class, thread.pid, thread.comm, (__u64)new_name);
	entry.flags = frame->flags;
	entry.raise = (struct raise){ frame->raised_ns, frame->source_actor };
	rename_slice(cpu, &entry);
	frame->text = comm_address(task); /* the new name is not there yet, but will be */
	return 0;
}
