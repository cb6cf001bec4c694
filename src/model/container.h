/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Short names for the cgroups of pods and containers.
 *
 * A runtime writes a container's name to disk only after it has started, so the name is no part of
 * a work's identity. It is kept here, by the cgroup's path, for as long as a work has that path.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <uthash.h>

#include "util/alloc.h"

#define POD_UID_LEN 36
#define CONTAINER_ID_LEN 64

/* The cgroup of a pod, of a container, or one below a container's. */
struct container {
	char *path;
	char pod_uid[POD_UID_LEN + 1]; /* as the kubelet spells it; empty outside a pod */
	char id[CONTAINER_ID_LEN + 1]; /* empty for a pod's own cgroup */
	char *below;		       /* what the path has after those: "", or "/init.scope" */
	char *name;		       /* NULL until one is known */
	struct {
		bool done;
		unsigned int count;
		uint64_t next_ns;
	} lookup; /* the collector's attempts to find the name */
	size_t refs;
	UT_hash_handle hh, by_name;
};

#define for_each_container(each) \
	for (struct container *each = container_first(); (each); (each) = (each)->hh.next)

struct container *container_first(void);

/* These take any path, or NULL. The first two give NULL unless it is a pod's or a container's. */
struct container *container_hold(const char *path);
struct container *container_find(const char *path);
void container_release(const char *path);

/* "shop/web-7f9c/nginx". Where a name is NULL, the id stands in: "pod3f2a9c1e/87428fc52280". */
char *container_compose_name(const struct container *container, const char *pod, const char *name);

/* If another cgroup has that name, as after a restart, this one's id is added to it. */
void container_set_name(struct container *container, const char *name);

/* Names a cgroup after one below it, if it has no name and that one has. Both may be any path. */
void container_name_ancestor(const char *ancestor_path, const char *path);

/* The best name for the cgroup of a pod or a container, to be freed; or NULL for any other. */
char *cgroup_name(const char *path);
