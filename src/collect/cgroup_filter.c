// SPDX-License-Identifier: GPL-2.0
#include "collect/cgroup_filter.h"

#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "bpf/shared.h"
#include "collect/cgroups.h"
#include "collect/container_names.h"
#include "model/container.h"
#include "util/base.h"

#define SCAN_PERIOD_NS (3 * NS_PER_S)
#define MIN_ID_PREFIX 6

/* The cgroups of both hierarchies. Each comes after its parent. */
struct tree {
	struct node {
		char *path; /* within its hierarchy; "" for the root */
		uint64_t key;
		size_t parent;
		bool has_children;
		bool is_covered; /* it matches, or one above it does */
	} * nodes;
	size_t count;
};

static void add_children(struct tree *tree, size_t parent, const char *mount, bool is_v1)
{
	char *full = xasprintf("%s%s", mount, tree->nodes[parent].path);
	DIR *directory = opendir(full);

	free(full);
	if (!directory)
		return;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		const char *name = entry->d_name;
		struct stat status;
		struct node child;

		if (entry->d_type != DT_DIR || !strcmp(name, ".") || !strcmp(name, "..") ||
		    fstatat(dirfd(directory), name, &status, 0))
			continue;
		child = (struct node){ .path = xasprintf("%s/%s", tree->nodes[parent].path, name),
				       .key = cgroup_key(status.st_ino, is_v1),
				       .parent = parent,
				       .has_children = status.st_nlink > 2 };
		*APPEND(tree->nodes, tree->count) = child;
	}
	closedir(directory);
}

static void add_hierarchy(struct tree *tree, bool is_v1)
{
	char *mount = cgroups_mount(is_v1);
	size_t root = tree->count;

	if (!mount)
		return;
	*APPEND(tree->nodes, tree->count) =
		(struct node){ .path = xstrdup(""), .parent = root, .has_children = true };
	for (size_t i = root; i < tree->count; i++)
		if (tree->nodes[i].has_children)
			add_children(tree, i, mount, is_v1);
	free(mount);
}

static void release_containers(struct texts *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		container_release(paths->items[i]);
	texts_free(paths);
}

static void name_containers(struct cgroup_filter *filter, const struct tree *tree)
{
	struct texts old = filter->containers;

	filter->containers = (struct texts){ 0 };
	for (size_t i = 0; i < tree->count; i++)
		if (container_hold(tree->nodes[i].path))
			texts_add(&filter->containers, tree->nodes[i].path);
	release_containers(&old);
	container_names_look_up();
}

/* A namespace takes its pods, and a name also takes its namesakes, which have an id after it. */
static bool name_matches(const char *pattern, const char *name)
{
	char *with_id = xasprintf("%s:*", pattern);
	bool found = !fnmatch(pattern, name, FNM_LEADING_DIR) || !fnmatch(with_id, name, 0);

	free(with_id);
	return found;
}

static bool matches(const char *pattern, const char *path)
{
	const struct container *container = container_find(path);
	char *ids;
	bool found;

	if (!fnmatch(pattern, path + (*pattern != '/'), 0))
		return true;
	if (!container)
		return false;
	if (strlen(pattern) >= MIN_ID_PREFIX &&
	    !strncasecmp(container->id, pattern, strlen(pattern)))
		return true;
	ids = container_compose_name(container, NULL, NULL);
	found = name_matches(pattern, ids) ||
		(container->name && name_matches(pattern, container->name));
	free(ids);
	return found;
}

static bool has_key(const struct cgroup_filter *filter, uint64_t key)
{
	for (size_t i = 0; i < filter->nr_keys; i++)
		if (filter->keys[i] == key)
			return true;
	return false;
}

static int write_keys(const struct cgroup_filter *filter)
{
	int err = 0;

	for (size_t i = 0; i < filter->nr_keys && !err; i++)
		err = bpf_map_update_elem(filter->map_fd, &filter->keys[i], &(uint8_t){ true },
					  BPF_ANY);
	return err;
}

/* Finds the highest cgroups that match, and takes any others out of the map. */
static void scan(struct cgroup_filter *filter)
{
	uint64_t *old_keys = filter->keys;
	size_t nr_old = filter->nr_keys;
	struct tree tree = { 0 };

	filter->scanned_ns = clock_ns(CLOCK_MONOTONIC);
	add_hierarchy(&tree, false);
	add_hierarchy(&tree, true);
	name_containers(filter, &tree);
	filter->keys = NULL;
	filter->nr_keys = 0;
	for (struct node *node = tree.nodes; node < tree.nodes + tree.count; node++) {
		node->is_covered = tree.nodes[node->parent].is_covered;
		if (!node->is_covered && node->key && matches(filter->pattern, node->path)) {
			node->is_covered = true;
			*APPEND(filter->keys, filter->nr_keys) = node->key;
		}
		free(node->path);
	}
	for (size_t i = 0; i < nr_old; i++)
		if (!has_key(filter, old_keys[i]))
			bpf_map_delete_elem(filter->map_fd, &old_keys[i]);
	free(old_keys);
	free(tree.nodes);
}

static int refuse_unknown(const char *option)
{
	struct cgroup_numbers devices = cgroups_devices();

	if (!devices.v1 && !devices.v2)
		return log_fail(-ENOENT, "--cgroup needs " NO_CGROUP_MOUNT);
	return log_fail(
		-ENOENT,
		"no cgroup '%s', by path, name or id: /proc/PID/cgroup has the path after \"%s\"",
		option, devices.v1 ? "cpu" : "0::");
}

int cgroup_filter_open(struct cgroup_filter *filter, const char *option, int map_fd)
{
	struct cgroup_numbers ids = cgroups_find(option);
	int err;

	*filter = (struct cgroup_filter){ .map_fd = map_fd };
	if (ids.v1)
		*APPEND(filter->keys, filter->nr_keys) = cgroup_key(ids.v1, true);
	if (ids.v2)
		*APPEND(filter->keys, filter->nr_keys) = cgroup_key(ids.v2, false);
	if (!filter->nr_keys) {
		filter->pattern = xstrdup(option);
		scan(filter);
	}
	if (!filter->nr_keys)
		return refuse_unknown(option);
	if (filter->nr_keys > MAX_WANTED_CGROUPS)
		return log_fail(-E2BIG,
				"--cgroup '%s' matches over %d cgroups; name one above them",
				option, MAX_WANTED_CGROUPS);
	err = write_keys(filter);
	return err ? log_fail(-EIO, "cannot fill the BPF maps: %s", strerror(-err)) : 0;
}

void cgroup_filter_refresh(struct cgroup_filter *filter)
{
	bool did_fit = filter->nr_keys <= MAX_WANTED_CGROUPS;

	if (!filter->pattern || clock_ns(CLOCK_MONOTONIC) - filter->scanned_ns < SCAN_PERIOD_NS)
		return;
	scan(filter);
	if (write_keys(filter) && did_fit)
		log_note("--cgroup '%s' now matches over %d cgroups, so some are left out",
			 filter->pattern, MAX_WANTED_CGROUPS);
}

void cgroup_filter_close(struct cgroup_filter *filter)
{
	release_containers(&filter->containers);
	free(filter->pattern);
	free(filter->keys);
	*filter = (struct cgroup_filter){ 0 };
}
