// SPDX-License-Identifier: GPL-2.0
#include "util/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base.h"

static int open_directory(struct draft *draft, const char *path)
{
	const char *name = basename(path);
	char *directory = xasprintf("%.*s.", (int)(name - path), path);
	int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int err = fd < 0 ? -errno : 0;

	free(directory);
	if (!err)
		*draft = (struct draft){ .target = xstrdup(name), .directory_fd = fd };
	return err;
}

static bool stat_target(const struct draft *draft, struct stat *status)
{
	return !fstatat(draft->directory_fd, draft->target, status, AT_SYMLINK_NOFOLLOW) &&
	       S_ISREG(status->st_mode);
}

/*
 * realpath() reads links itself, so fs.protected_symlinks and the nosymfollow mount option do not
 * apply to it. Its answer is used only if it names the very file that the kernel opened through
 * the link. If the link leads to no file yet, the kernel creates an empty one for that comparison.
 */
static int locate_behind_link(struct draft *draft, const char *link)
{
	struct stat opened, named;
	bool is_new = stat(link, &opened);
	int fd = open(link, O_WRONLY | O_NONBLOCK | O_CLOEXEC | (is_new ? O_CREAT : 0), 0666);
	char *path;
	int err;

	if (fd < 0)
		return -errno;
	path = realpath(link, NULL);
	err = path ? open_directory(draft, path) : -errno;
	if (!err && (fstat(fd, &opened) || !stat_target(draft, &named) ||
		     named.st_dev != opened.st_dev || named.st_ino != opened.st_ino))
		err = -ESTALE;
	if (!err && is_new && !opened.st_size)
		unlinkat(draft->directory_fd, draft->target, 0);
	free(path);
	close(fd);
	return err;
}

int draft_locate(struct draft *draft, const char *path)
{
	struct stat status;

	if (!lstat(path, &status) && S_ISLNK(status.st_mode))
		return locate_behind_link(draft, path);
	return open_directory(draft, path);
}

int draft_create(struct draft *draft)
{
	char *name = xasprintf(".kworkbpf-%d-%" PRIx64, getpid(), clock_ns(CLOCK_REALTIME));
	struct stat old;
	bool replaces = stat_target(draft, &old);
	int fd = openat(draft->directory_fd, name,
			O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);

	if (fd < 0) {
		fd = -errno;
		free(name);
		return fd;
	}
	draft->name = name;
	if (replaces) {
		fchmod(fd, old.st_mode & ACCESSPERMS);
		/* Only root may change the owner. For anyone else, the file becomes theirs. */
		(void)!fchown(fd, old.st_uid, old.st_gid);
	}
	return fd;
}

int draft_commit(struct draft *draft)
{
	if (renameat(draft->directory_fd, draft->name, draft->directory_fd, draft->target))
		return -errno;
	free(draft->name);
	draft->name = NULL;
	return 0;
}

void draft_discard(struct draft *draft)
{
	if (draft->name)
		unlinkat(draft->directory_fd, draft->name, 0);
	free(draft->name);
	draft->name = NULL;
}

void draft_free(struct draft *draft)
{
	draft_discard(draft);
	if (draft->target)
		close(draft->directory_fd);
	free(draft->target);
	draft->target = NULL;
}
