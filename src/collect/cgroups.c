// SPDX-License-Identifier: GPL-2.0
#include "collect/cgroups.h"

#include <errno.h>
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

int cgroups_find(const char *path, struct cgroup_numbers *ids)
{
	struct cgroup_numbers devices, in_filesystem;

	scan_mounts(path, &devices, ids);
	in_filesystem = (struct cgroup_numbers){ id_on(devices.v1, path), id_on(devices.v2, path) };
	if (in_filesystem.v1 || in_filesystem.v2)
		*ids = in_filesystem;
	if (ids->v1 || ids->v2)
		return 0;
	if (!devices.v1 && !devices.v2)
		return log_fail(-ENOENT, "--cgroup needs " NO_CGROUP_MOUNT);
	return log_fail(-ENOENT, "no cgroup '%s': /proc/PID/cgroup has the path after \"%s\"", path,
			devices.v1 ? "cpu" : "0::");
}
