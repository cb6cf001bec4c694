/* SPDX-License-Identifier: GPL-2.0 */
/* The two cgroup hierarchies that tasks are shown in: cgroup2's, and the cpu controller's on v1. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NO_CGROUP_MOUNT "cgroup2, or the cpu controller of cgroup v1, and neither is mounted"

/* A number for each hierarchy, which is 0 where it does not apply. */
struct cgroup_numbers {
	uint64_t v1;
	uint64_t v2;
};

/* Whether the cpu controller is on cgroup v1, even if this mount namespace cannot see it. */
bool cgroups_have_cpu_on_v1(void);

/* The devices of those that are mounted. */
struct cgroup_numbers cgroups_devices(void);

/* The ids of a cgroup, given by its path in the filesystem or in a hierarchy. */
struct cgroup_numbers cgroups_find(const char *path);

/* Where a hierarchy is mounted, to be freed; or NULL. */
char *cgroups_mount(bool is_v1);
