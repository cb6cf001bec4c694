/* SPDX-License-Identifier: GPL-2.0 */
/* --cgroup: keeps the kernel's map of wanted cgroups filled with those that the option names. */
#pragma once

#include <stdint.h>

#include "model/scope.h"

#define MAX_WANTED_CGROUPS 4096

/* A zeroed one does nothing. */
struct cgroup_filter {
	char *pattern; /* NULL if the option is a path, which is looked up only once */
	int map_fd;
	uint64_t *keys; /* what is in the map */
	size_t nr_keys;
	struct texts containers; /* paths that are held, so that their names are not read again */
	uint64_t scanned_ns;
};

/* Takes a path, a pod's or container's name, a container's id, or a glob. Reports a failure. */
int cgroup_filter_open(struct cgroup_filter *filter, const char *option, int map_fd);

/* Every few seconds, looks for cgroups that match and have been made since. */
void cgroup_filter_refresh(struct cgroup_filter *filter);
void cgroup_filter_close(struct cgroup_filter *filter);
