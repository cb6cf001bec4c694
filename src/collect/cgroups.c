// SPDX-License-Identifier: GPL-2.0
#include "collect/cgroups.h"

#include <fnmatch.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/base.h"

bool cgroups_have_cpu_on_v1(void)
{
	FILE *file = fopen("/proc/self/cgroup", "re");
	char controllers[256];
	bool found = false;

	if (!file)
		return false;
	/* Each line is ID:CONTROLLERS:PATH. cgroup2's comes last, and has no controllers. */
	while (!found && fscanf(file, " %*[0-9]:%255[^:]%*[^\n]", controllers) == 1)
		found = !fnmatch("?(*,)cpu?(,*)", controllers, FNM_EXTMATCH);
	fclose(file);
	return found;
}

/* Where the number of a mount's hierarchy belongs, or NULL if it is neither of the two. */
static uint64_t *number_for(const struct mntent *mount, struct cgroup_numbers *numbers)
{
	if (!strcmp(mount->mnt_type, "cgroup2"))
		return &numbers->v2;
	return !strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "cpu") ? &numbers->v1 : NULL;
}

/* The inode of a directory on this device, which is a cgroup's id; or 0. */
static uint64_t id_on(uint64_t device, const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode) && status.st_dev == device
		       ? status.st_ino
		       : 0;
}

/* Notes the hierarchies' devices, and the ids of the cgroups at this path within them. */
static void scan_mounts(const char *path, struct cgroup_numbers *devices,
			struct cgroup_numbers *ids)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;

	*devices = *ids = (struct cgroup_numbers){ 0 };
	if (!mounts)
		return;
	while ((mount = getmntent(mounts))) {
		uint64_t *device = number_for(mount, devices), *id = number_for(mount, ids);
		struct stat root;
		char *full;

		if (!device || !id || *id || stat(mount->mnt_dir, &root))
			continue;
		full = xasprintf("%s/%s", mount->mnt_dir, path);
		*device = root.st_dev;
		*id = id_on(*device, full);
		free(full);
	}
	endmntent(mounts);
}

struct cgroup_numbers cgroups_devices(void)
{
	struct cgroup_numbers devices, ids;

	scan_mounts("", &devices, &ids);
	return devices;
}

struct cgroup_numbers cgroups_find(const char *path)
{
	struct cgroup_numbers devices, ids, in_filesystem;

	scan_mounts(path, &devices, &ids);
	in_filesystem = (struct cgroup_numbers){ id_on(devices.v1, path), id_on(devices.v2, path) };
	return in_filesystem.v1 || in_filesystem.v2 ? in_filesystem : ids;
}

char *cgroups_mount(bool is_v1)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	struct cgroup_numbers which;
	char *directory = NULL;

	if (!mounts)
		return NULL;
	while (!directory && (mount = getmntent(mounts)))
		if (number_for(mount, &which) == (is_v1 ? &which.v1 : &which.v2))
			directory = xstrdup(mount->mnt_dir);
	endmntent(mounts);
	return directory;
}
