/* SPDX-License-Identifier: GPL-2.0 */
/* A task's cgroup. A kernel may be built without cgroups, or have them in either version. */
#pragma once

#include "bpf/base.h"

#define MAX_CGROUP_DEPTH 32

/*
 * What --cgroup names. Hooks only look it up, which takes no lock, so the collector may change it.
 */
MAP(HASH, wanted_cgroups, __u64, __u8, 1, 0);

INLINE bool has_cgroups(void)
{
	return bpf_core_field_exists(struct task_struct, cgroups);
}

INLINE struct cgroup *cgroup_parent(struct cgroup *cgroup)
{
	return (struct cgroup *)BPF_CORE_READ(cgroup, self.parent);
}

INLINE struct cgroup *cgroup_v2_of(struct task_struct *task)
{
	return has_cgroups() ? BPF_CORE_READ(task, cgroups, dfl_cgrp) : NULL;
}

/* The task's cgroup in the hierarchy of the cpu controller, if that is on cgroup v1. */
INLINE struct cgroup *cgroup_v1_of(struct task_struct *task)
{
	struct cgroup_subsys_state *state = NULL;
	__u64 states;

	if (!has_cgroups() || !settings.has_cpu_cgroup_v1)
		return NULL;
	states = FIELD_AT(BPF_CORE_READ(task, cgroups), struct css_set, subsys);
	bpf_probe_read_kernel(&state, sizeof(void *),
			      (void *)(states + sizeof(void *) * settings.cpu_controller));
	return BPF_CORE_READ(state, cgroup);
}

/*
 * The cgroup to show. Where both versions are mounted, the cpu hierarchy may stop at a slice while
 * the other goes on to the service, so the deeper one is taken.
 */
INLINE struct cgroup *cgroup_of(struct task_struct *task, bool *is_v1)
{
	struct cgroup *v1 = cgroup_v1_of(task), *v2 = cgroup_v2_of(task);
	int v1_level = v1 ? BPF_CORE_READ(v1, level) : 0;

	*is_v1 = v1_level && v1_level >= BPF_CORE_READ(v2, level);
	return *is_v1 ? v1 : v2;
}

/* Whether a cgroup, or one above it, is wanted. */
SLOW_PATH int is_within_wanted(__u64 address, __u32 is_v1)
{
	struct cgroup *cgroup = (struct cgroup *)address;

	if (!has_cgroups() || !(settings.task_wants & WANT_CGROUP_FILTER))
		return false;
	for (int i = 0; i < MAX_CGROUP_DEPTH && cgroup; i++) {
		__u64 key = cgroup_key(BPF_CORE_READ(cgroup, kn, id), is_v1);

		if (bpf_map_lookup_elem(&wanted_cgroups, &key))
			return true;
		cgroup = cgroup_parent(cgroup);
	}
	return false;
}

INLINE bool is_in_wanted_cgroup(struct task_struct *task)
{
	return is_within_wanted((__u64)cgroup_v2_of(task), false) ||
	       is_within_wanted((__u64)cgroup_v1_of(task), true);
}
