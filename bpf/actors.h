/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An actor is a task or a work in its relation to an atom: the task that the atom displaced, or the
 * source that raised it. The hooks pass an actor around as an id, which is a hash of what the user
 * asked to know about it. The details are read once, and wait in a map until a row or a slow atom
 * needs them. Id 0 is nobody known, or a task that a filter refused.
 */
#pragma once

#include "bpf/cgroups.h"
#include "bpf/locks.h"
#include "bpf/task.h"

#define MAX_CGROUP_NAME 128
#define MEMO_LIFE_SHIFT 22 /* 4 ms: often enough to keep an actor fresh in the LRU */

MAP(LRU_HASH, actors, __u64, struct actor, 1, 0);
MAP(HASH, wanted_pids, __u32, __u8, 1, 0);
MAP(ARRAY, row_infos, __u32, struct row_info, 1, BPF_F_MMAPABLE);

/* Room to fill in an actor. Each depth has its own, since whatever interrupts it is deeper. */
MAP(PERCPU_ARRAY, actor_drafts, __u32, struct actor, 1, 0);

/* How often any task has changed its name or its cgroup. Each time outdates all memos. */
__u64 task_changes CACHE_ALIGNED;

SEC("?raw_tp/task_rename,cgroup_attach_task,cgroup_transfer_tasks")
int actor__watch_tasks(void *ctx)
{
	__sync_fetch_and_add(&task_changes, 1);
	return 0;
}

/* The path is copied now because a cgroup that has been removed has none left to look up. */
SLOW_PATH int draft_cgroup_names(__u32 depth, __u64 address)
{
	struct actor *actor = element(&actor_drafts, depth);
	struct cgroup *cgroup = (struct cgroup *)address;
	__u64 used = 0;

	if (!actor || !has_cgroups())
		return 0;
	for (int i = 0; i < MAX_CGROUP_DEPTH / 2; i++) {
		struct cgroup *parent = cgroup_parent(cgroup);
		const char *name = BPF_CORE_READ(cgroup, kn, name);

		barrier_var(used);
		if (used >= CGROUP_NAMES_LEN - MAX_CGROUP_NAME)
			break;
		if (!parent) {
			actor->cgroup_names[used] = '\0';
			return 0;
		}
		used += (__u8)bpf_probe_read_kernel_str(actor->cgroup_names + used, MAX_CGROUP_NAME,
							name);
		cgroup = parent;
	}
	actor->cgroup_names[bounded(used, CGROUP_NAMES_LEN)] = '\0';
	actor->cgroup_cut = true;
	return 0;
}

/* Who an actor is: one of these, or a task's address. */
#define THE_TOP_FRAME 0
#define THE_CURRENT_TASK 1

INLINE bool passes_filters(struct task_struct *task, __u32 wants)
{
	if (wants & WANT_PID_FILTER) {
		__u32 pid = BPF_CORE_READ(task, tgid);

		if (!bpf_map_lookup_elem(&wanted_pids, &pid))
			return false;
	}
	return !(wants & WANT_CGROUP_FILTER) || is_in_wanted_cgroup(task);
}

/* Fills in a draft, which already has its stack, and gives the id. A memo keeps the answer. */
SLOW_PATH __u64 learn_actor(__u32 wants, __u64 who, __u64 stack_hash, __u64 question)
{
	struct task_struct *task = who == THE_CURRENT_TASK ? current_task() : (void *)who;
	struct cpu_state *cpu = this_cpu();
	struct cgroup *cgroup = NULL;
	__u64 id = mix(stack_hash, wants);
	struct actor *actor;
	struct memo *memo;
	__u32 depth;

	if (!cpu)
		return 0;
	depth = cpu->context.depth;
	actor = element(&actor_drafts, depth);
	if (!actor)
		return 0;

	actor->is_work = !task;
	actor->cgroup_cut = false;
	actor->cgroup_is_v1 = false;
	actor->cgroup_id = 0;
	actor->task = (struct task_id){};
	if (!task) {
		struct frame *frame = frame_at(cpu, depth - 1);
		struct row_info *info = element(&row_infos, frame->row);

		if (info)
			actor->work = info->name;
		id = mix(id, wants & WANT_NAME ? frame->key : 0);
	} else if (wants & WANT_NAME) {
		if (settings.tasks_by_tid)
			read_thread(&actor->task, task);
		else
			read_process(&actor->task, task);
		id = mix_name(mix(id, settings.tasks_by_comm ? 0 : actor->task.pid),
			      actor->task.comm);
	}
	if (task && (wants & WANT_CGROUP) && has_cgroups()) {
		cgroup = cgroup_of(task, &actor->cgroup_is_v1);
		actor->cgroup_id = BPF_CORE_READ(cgroup, kn, id);
		id = mix(id, cgroup_key(actor->cgroup_id, actor->cgroup_is_v1));
	}
	if (!passes_filters(task, wants))
		id = 0;

	if (id && !bpf_map_lookup_elem(&actors, &id)) {
		if (actor->cgroup_id)
			draft_cgroup_names(depth, (__u64)cgroup);
		if (!begin_locking(cpu))
			return id;
		bpf_map_update_elem(&actors, &id, actor, BPF_NOEXIST);
		end_locking(cpu);
	}
	memo = &cpu->memos[bounded(question, NR_MEMOS)];
	memo->actor = id;
	memo->check = id ^ question;
	return id;
}

/* An actor's id, from a memo if it was asked for lately. The key tells actors apart. */
INLINE __u64 recall_actor(struct cpu_state *cpu, __u32 wants, __u64 who, __u64 stack_hash,
			  __u64 key, __u64 now_ns)
{
	__u64 epoch = (now_ns >> MEMO_LIFE_SHIFT) + task_changes;
	__u64 question = mix(key + stack_hash, epoch << 8 | wants);
	struct memo *memo = &cpu->memos[bounded(question, NR_MEMOS)];
	__u64 actor = ONCE(memo->actor);

	if_unlikely((actor ^ ONCE(memo->check)) != question)
		return learn_actor(wants, who, stack_hash, question);
	return actor;
}

INLINE __u64 current_actor(struct cpu_state *cpu, __u32 wants, __u64 stack_hash, __u64 now_ns)
{
	__u64 key = bpf_get_current_pid_tgid() * GOLDEN_RATIO;

	return recall_actor(cpu, wants, THE_CURRENT_TASK, stack_hash, key, now_ns);
}
