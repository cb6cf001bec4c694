/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tasks. An atom is one stay on a CPU, in the SLICE frame. Splits and filters see the task itself,
 * while a maximum names the task before it, which is the one that kept it waiting.
 */
#pragma once

#include "bpf/pending.h"
#include "bpf/task.h"

#define SLICE_KIND KIND(CLASS_SCHED, LEVEL_NONE, false, FRAME_HAS_TASK)

SEC("?raw_tp/sched_waking,sched_wakeup_new")
int sched__raise(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();

	if (cpu)
		raise_item(cpu, CLASS_SCHED, ctx[0], 0, 0, raise_at(ctx, cpu, now_ns));
	return 0;
}

/* A task's own clock stands still from the entry of the outermost work on it. */
HOT struct instant slice_clocks(struct cpu_state *cpu, __u64 now_ns)
{
	if_seldom(cpu->context.depth)
		if (cpu->frames[0].start_ns)
			return (struct instant){ now_ns, cpu->frames[0].base_ns };
	return clocks_at(cpu, now_ns);
}

HOT struct entry slice_entry(__u32 tid, const char *name, __u64 name_address)
{
	return (struct entry){ .class = CLASS_SCHED,
			       .level = LEVEL_NONE,
			       .number = tid,
			       .text = name_address,
			       .hash = mix_name(0, name) };
}

HOT __u64 name_address_of(__u64 task)
{
	return task + bpf_core_field_offset(struct task_struct, comm);
}

/* For the current task, which got the CPU at some unknown time. */
HOT struct entry untimed_entry(struct cpu_state *cpu, __u64 task, __u64 now_ns)
{
	struct task_id thread = {};
	struct entry entry;

	read_thread(&thread, (struct task_struct *)task);
	entry = slice_entry(thread.pid, thread.comm, name_address_of(task));
	entry.flags = FRAME_UNTIMED;
	if (settings.task_wants)
		cpu->frames[SLICE].task_party = current_party(cpu, settings.task_wants, 0, now_ns);
	return entry;
}

RARE int adopt_slice(__u64 task)
{
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();
	struct entry entry;

	if (!cpu || cpu->frames[SLICE].start_ns)
		return 0;
	entry = untimed_entry(cpu, task, now_ns);
	enter_at(cpu, SLICE, slice_clocks(cpu, now_ns), &entry);
	return 0;
}

/*
 * The current task is not the one that was seen to come, so the kernel did not pass on a switch.
 * Both stays count, but neither has a known length. The current task takes over the open slice,
 * since the other was seen to do nothing; unless the CPU has been offline, which is no task's time.
 */
RARE int hand_over_slice(void)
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
	/* A thread that calls exec swaps ids with its leader, and both are still themselves. */
	if (!frame->start_ns || frame->text == name_address_of(task) || !sums)
		return 0;
	COUNT_FAULT(cpu, switches);
	add_untimed(sums);
	if (may_be_offline(&cpu->context, frame)) {
		ONCE(frame->start_ns) = 0;
		return adopt_slice(task);
	}
	entry = untimed_entry(cpu, task, bpf_ktime_get_ns());
	describe(cpu, frame, SLICE, &entry);
	return assign_row(SLICE);
}

/* Without this, a task that came unseen would run on another's account until it left. */
HOT void check_slice(const struct cpu_state *cpu)
{
	if_seldom(cpu->frames[SLICE].number != (__u32)bpf_get_current_pid_tgid())
		hand_over_slice();
}

HOT void leave_slice(struct cpu_state *cpu, struct task_struct *task, bool sleeps, __u64 now_ns)
{
	struct frame *frame = &cpu->frames[SLICE];

	if (likely(frame->start_ns)) {
		if_seldom(frame->number != (__u32)task->pid)
			hand_over_slice();
		if_seldom(cpu->context.depth || !finish_quickly(cpu, frame, SLICE_KIND, now_ns))
			finish_carefully(SLICE, now_ns, slice_clocks(cpu, now_ns).own_ns, 0);
	}
	/* It may have been woken before it got to sleep, and then it never waited. */
	if (!sleeps)
		take_raise(CLASS_SCHED, number_of(task, &cpu->scratch[CLASS_SCHED]), now_ns,
			   ITEM_IDLE);
}

HOT void enter_slice(struct cpu_state *cpu, struct task_struct *prev, struct task_struct *next,
		     __u64 now_ns)
{
	__u64 address = number_of(next, &cpu->scratch[CLASS_SCHED]);
	struct frame *frame = &cpu->frames[SLICE];
	struct raise raise = take_raise(CLASS_SCHED, address, now_ns, ITEM_IDLE);
	struct entry entry = slice_entry(next->pid, next->comm, name_address_of(address));

	entry.raise = raise;
	entry.flags = FRAME_HAS_TASK;
	load_task_id(&frame->task, prev->tgid, prev->group_leader);
	if_seldom(settings.task_wants)
		frame->task_party = recall_party(
			cpu, settings.task_wants, address, 0,
			mix(address, next->cgroups->dfl_cgrp->kn->id) + entry.number, now_ns);
	enter_at(cpu, SLICE, slice_clocks(cpu, now_ns), &entry);
}

/* After an exec, the rest of the slice belongs under the new name. */
SEC("?raw_tp/task_rename")
int sched__enter_renamed(__u64 *ctx)
{
	struct task_id thread = { .pid = bpf_get_current_pid_tgid() };
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	struct entry entry;

	if (!cpu || ctx[0] != bpf_get_current_task() || !cpu->frames[SLICE].start_ns)
		return 0;
	frame = &cpu->frames[SLICE];
	bpf_probe_read_kernel_str(thread.comm, sizeof(thread.comm), (void *)ctx[1]);
	settle(frame, steady_clocks(cpu, bpf_ktime_get_ns()).own_ns);
	entry = slice_entry(thread.pid, thread.comm, ctx[1]);
	entry.flags = frame->flags;
	entry.raise = (struct raise){ frame->raised_ns, frame->source_party };
	describe(cpu, frame, SLICE, &entry);
	assign_row(SLICE);
	return 0;
}

SEC("?raw_tp")
int sched__inspect(__u64 *ctx)
{
	struct task_struct *task = (void *)ctx[0];

	read_thread(&inspection.thread, task);
	__builtin_memcpy(inspection.name.text, inspection.thread.comm, TASK_NAME_LEN);
	inspection.name.number = inspection.thread.pid;
	inspection.cpu = BPF_CORE_READ(task, wake_cpu);
	return BPF_CORE_READ_BITFIELD_PROBED(task, on_rq) == 1 &&
	       !BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu);
}
