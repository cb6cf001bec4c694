/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parties: the task that an atom displaced, and the source that raised it. A party travels as a
 * hash of what the user asked to know about it, and the details wait in a map until a row or a
 * slow atom needs them. Party 0 is nobody known, or a task that a filter refused.
 */
#pragma once

#include "bpf/base.h"

#define MAX_CGROUP_DEPTH 32
#define MAX_CGROUP_NAME 128
#define MEMO_LIFE_SHIFT 22 /* 4 ms: often enough to keep a party fresh in the LRU */

MAP(LRU_HASH, parties, __u64, struct party, 1, 0);
MAP(HASH, wanted_pids, __u32, __u8, 1, 0);
MAP(ARRAY, labels, __u32, struct label, 1, BPF_F_MMAPABLE);

/* One for each depth, since whatever interrupts a draft is deeper. */
MAP(PERCPU_ARRAY, party_drafts, __u32, struct party, 1, 0);

/* Who armed each timer that will raise a work. */
MAP(LRU_HASH, timer_sources, __u64, __u64, 1, 0);

__u64 renames CACHE_ALIGNED;

SEC("?raw_tp/task_rename")
int party__watch_renames(void *ctx)
{
	__sync_fetch_and_add(&renames, 1);
	return 0;
}

HOT void read_process(struct task_id *id, struct task_struct *task)
{
	struct task_struct *leader = BPF_CORE_READ(task, group_leader);

	id->pid = BPF_CORE_READ(task, tgid);
	bpf_core_read(id->comm, sizeof(id->comm), &leader->comm);
}

HOT struct cgroup *cgroup_parent(struct cgroup *cgroup)
{
	return (struct cgroup *)BPF_CORE_READ(cgroup, self.parent);
}

RARE int is_in_wanted_cgroup(__u64 address)
{
	struct cgroup *cgroup = (struct cgroup *)address;

	for (int i = 0; i < MAX_CGROUP_DEPTH && cgroup; i++) {
		if (BPF_CORE_READ(cgroup, kn, id) == settings.cgroup_id)
			return true;
		cgroup = cgroup_parent(cgroup);
	}
	return false;
}

/* The path is copied now because a cgroup that has been removed has none left to look up. */
RARE int draft_cgroup_names(__u32 depth, __u64 address)
{
	struct party *party = element(&party_drafts, depth);
	struct cgroup *cgroup = (struct cgroup *)address;
	__u64 used = 0;

	if (!party)
		return 0;
	for (int i = 0; i < MAX_CGROUP_DEPTH / 2; i++) {
		struct cgroup *parent = cgroup_parent(cgroup);
		const char *name = BPF_CORE_READ(cgroup, kn, name);

		barrier_var(used);
		if (used >= CGROUP_NAMES_LEN - MAX_CGROUP_NAME)
			break;
		if (!parent) {
			party->cgroup_names[used] = '\0';
			return 0;
		}
		used += (__u8)bpf_probe_read_kernel_str(party->cgroup_names + used, MAX_CGROUP_NAME,
							name);
		cgroup = parent;
	}
	party->cgroup_names[bounded(used, CGROUP_NAMES_LEN)] = '\0';
	party->cgroup_cut = true;
	return 0;
}

/* Who a party is: one of these, or a task's address. */
#define THE_TOP_FRAME 0
#define THE_CURRENT_TASK 1

/* Fills in the rest of a draft that has its stack, and keeps the answer in a memo too. */
RARE __u64 learn_party(__u32 wants, __u64 who, __u64 stack_hash, __u64 question)
{
	struct task_struct *task = (void *)(who == THE_CURRENT_TASK ? bpf_get_current_task() : who);
	struct cpu_state *cpu = this_cpu();
	struct cgroup *cgroup = NULL;
	__u64 id = mix(stack_hash, wants);
	struct party *party;
	struct memo *memo;
	__u32 depth;

	if (!cpu || maps_are_off_limits(cpu))
		return 0;
	depth = cpu->context.depth;
	party = element(&party_drafts, depth);
	if (!party)
		return 0;

	party->is_work = !task;
	party->cgroup_cut = false;
	party->cgroup_id = 0;
	party->task = (struct task_id){};
	if (!task) {
		struct frame *frame = frame_at(cpu, depth - 1);
		struct label *label = element(&labels, frame->row);

		if (label)
			party->work = label->name;
		id = mix(id, wants & WANT_NAME ? frame->key : 0);
	} else if (wants & WANT_NAME) {
		read_process(&party->task, task);
		id = mix_name(mix(id, party->task.pid), party->task.comm);
	}
	if (task && (wants & (WANT_CGROUP | WANT_CGROUP_FILTER)))
		cgroup = BPF_CORE_READ(task, cgroups, dfl_cgrp);
	if (cgroup && (wants & WANT_CGROUP)) {
		party->cgroup_id = BPF_CORE_READ(cgroup, kn, id);
		id = mix(id, party->cgroup_id);
	}

	if (wants & WANT_PID_FILTER) {
		__u32 pid = BPF_CORE_READ(task, tgid);

		if (!bpf_map_lookup_elem(&wanted_pids, &pid))
			id = 0;
	}
	if ((wants & WANT_CGROUP_FILTER) && !is_in_wanted_cgroup((__u64)cgroup))
		id = 0;

	if (id && !bpf_map_lookup_elem(&parties, &id)) {
		if (party->cgroup_id)
			draft_cgroup_names(depth, (__u64)cgroup);
		ONCE(cpu->in_maps)++;
		bpf_map_update_elem(&parties, &id, party, BPF_NOEXIST);
		ONCE(cpu->in_maps)--;
	}
	memo = &cpu->memos[bounded(question, NR_MEMOS)];
	memo->party = id;
	memo->proof = id ^ question;
	return id;
}

/* The clue must change whenever the party may. */
HOT __u64 recall_party(struct cpu_state *cpu, __u32 wants, __u64 who, __u64 stack_hash, __u64 clue,
		       __u64 now_ns)
{
	__u64 epoch = (now_ns >> MEMO_LIFE_SHIFT) + renames;
	__u64 question = mix(clue + stack_hash, epoch << 8 | wants);
	struct memo *memo = &cpu->memos[bounded(question, NR_MEMOS)];
	__u64 party = ONCE(memo->party);

	if_seldom((party ^ ONCE(memo->proof)) != question)
		return learn_party(wants, who, stack_hash, question);
	return party;
}

HOT __u64 current_party(struct cpu_state *cpu, __u32 wants, __u64 stack_hash, __u64 now_ns)
{
	__u64 clue = bpf_get_current_pid_tgid() * GOLDEN_RATIO;

	if (wants & (WANT_CGROUP | WANT_CGROUP_FILTER))
		clue = mix(clue, bpf_get_current_cgroup_id());
	return recall_party(cpu, wants, THE_CURRENT_TASK, stack_hash, clue, now_ns);
}

HOT __u64 draft_stack(void *ctx, struct cpu_state *cpu)
{
	struct party *party = element(&party_drafts, cpu->context.depth);
	__u64 hash = 0;

	if (!party)
		return 0;
	bpf_get_stack(ctx, party->stack, sizeof(party->stack), 0);
	for (int i = 0; i < STACK_FRAMES; i++)
		hash = hash * GOLDEN_RATIO + party->stack[i];
	return hash;
}

/* Who is raising a work now: the innermost work under way, or else the current task. */
HOT __u64 source_now(void *ctx, struct cpu_state *cpu, __u64 now_ns)
{
	__u32 wants = settings.source_wants;
	__u64 stack_hash = 0;
	struct frame *frame;

	if (likely(!wants))
		return 0;
	if (wants & WANT_STACK)
		stack_hash = draft_stack(ctx, cpu);
	frame = top_frame(cpu);
	if (frame && frame->row)
		return recall_party(cpu, wants, THE_TOP_FRAME, stack_hash, frame->key, now_ns);
	return current_party(cpu, wants, stack_hash, now_ns);
}

HOT void note_timer_source(void *ctx, __u64 timer)
{
	struct cpu_state *cpu = this_cpu();
	__u64 source;

	if (!cpu)
		return;
	source = source_now(ctx, cpu, bpf_ktime_get_ns());
	bpf_map_update_elem(&timer_sources, &timer, &source, BPF_ANY);
}

HOT __u64 timer_source(__u64 timer)
{
	__u64 *source = settings.source_wants ? bpf_map_lookup_elem(&timer_sources, &timer) : NULL;

	return source ? *source : 0;
}

/* The source of an item that may be a delayed one, with a timer at this address. */
HOT __u64 source_of_item(void *ctx, struct cpu_state *cpu, __u64 timer, __u64 now_ns)
{
	if (likely(!settings.source_wants))
		return 0;
	return cpu->expiring_timer == timer ? timer_source(timer) : source_now(ctx, cpu, now_ns);
}

/* Delayed items of both kinds have IRQ-safe timers, and hardly anything else has. */
SEC("?tp_btf/timer_start")
int delayed__watch_timer_start(__u64 *ctx)
{
	struct timer_list *timer = (void *)ctx[0];
	struct cpu_state *cpu;

	if (!(timer->flags & TIMER_IRQSAFE))
		return 0;
	cpu = this_cpu();
	if (cpu)
		note_timer_source(ctx, number_of(timer, &cpu->scratch[CLASS_TIMER]));
	return 0;
}

SEC("?raw_tp/timer_expire_entry")
int delayed__watch_timer_entry(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu)
		cpu->expiring_timer = ctx[0];
	return 0;
}

SEC("?raw_tp/timer_expire_exit")
int delayed__watch_timer_exit(__u64 *ctx)
{
	struct cpu_state *cpu = this_cpu();

	if (cpu)
		cpu->expiring_timer = 0;
	return 0;
}
