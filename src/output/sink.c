// SPDX-License-Identifier: GPL-2.0
#include "output/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/values.h"
#include "util/base.h"
#include "view/layout.h"

#define MAX_WIDTH 10000
#define DEFAULT_WIDTH 80
#define MAX_LINKS 40
#define STALL_MS 1000

static bool is_stream(const struct stat *target, FILE *stream)
{
	struct stat open;

	return !fstat(fileno(stream), &open) && open.st_dev == target->st_dev &&
	       open.st_ino == target->st_ino;
}

static int fail(const struct sink *sink)
{
	int error = sink->pipe_errno ?: errno;
	struct stat pipe;

	if (error == EPIPE)
		return -EPIPE;
	if (error != ECANCELED)
		return log_fail(-EIO, "cannot write %s: %s", sink->name, strerror(error));
	/* Under 2>&1, the message would wait for the same reader. */
	if (!fstat(fileno(sink->pipe), &pipe) && is_stream(&pipe, stderr))
		return -EIO;
	return log_fail(-EIO, "stopped while nothing was reading %s, so it is cut short",
			sink->name);
}

/* A run blocks these signals, and looks for them only between writes. */
static bool is_asked_to_stop(void)
{
	sigset_t pending, stops = stop_signals();

	sigpending(&pending);
	sigandset(&pending, &pending, &stops);
	return !sigisemptyset(&pending);
}

/* Waits in poll(), which can be given up. A pipe that has room takes PIPE_BUF bytes at once. */
static ssize_t write_pipe(void *cookie, const char *bytes, size_t length)
{
	struct sink *sink = cookie;
	struct pollfd room = { .fd = fileno(sink->pipe), .events = POLLOUT };
	size_t done = 0;

	while (done < length && !sink->pipe_errno) {
		ssize_t written = 0;

		if (poll(&room, 1, STALL_MS) > 0)
			written = write(room.fd, bytes + done, MIN(length - done, PIPE_BUF));
		else if (is_asked_to_stop())
			sink->pipe_errno = ECANCELED;
		if (written >= 0)
			done += written;
		else if (errno != EAGAIN && errno != EINTR)
			sink->pipe_errno = errno;
	}
	return (ssize_t)done;
}

static void guard_pipe(struct sink *sink)
{
	struct stat target;

	if (!sink->file || fstat(fileno(sink->file), &target) ||
	    !(S_ISFIFO(target.st_mode) || S_ISSOCK(target.st_mode)))
		return;
	sink->pipe = sink->file;
	sink->file = fopencookie(sink, "w", (cookie_io_functions_t){ .write = write_pipe });
}

static void describe_terminal(struct sink *sink)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
	const char *columns = getenv("COLUMNS");
	struct winsize size = { 0 };
	uint64_t width;

	sink->on_terminal = sink->file && isatty(fileno(sink->file));
	sink->color =
		sink->on_terminal && !(no_color && *no_color) && term && strcmp(term, "dumb") != 0;
	if (sink->on_terminal) {
		ioctl(fileno(sink->file), TIOCGWINSZ, &size);
		sink->width = size.ws_col ? size.ws_col : DEFAULT_WIDTH;
	}
	if (columns && !parse_number(columns, 1, MAX_WIDTH, &width))
		sink->width = (int)width;
}

/* A file next to this one. Frees path. */
static char *sibling(char *path, const char *name)
{
	char *other = name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", dirname(path), name);

	free(path);
	return other;
}

/* It is the file behind a link that is replaced, whether it exists yet or not. */
static char *follow_links(const char *link)
{
	char *path = xstrdup(link), target[PATH_MAX];
	ssize_t length;

	for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, PATH_MAX - 1)) > 0; i++) {
		target[length] = '\0';
		path = sibling(path, target);
	}
	return path;
}

static int open_draft(struct sink *sink)
{
	mode_t mask = umask(0);
	struct stat old = { .st_mode = 0666 & ~mask, .st_uid = -1, .st_gid = -1 };
	int fd;

	umask(mask);
	stat(sink->path, &old);
	sink->draft = sibling(xstrdup(sink->path), ".kworkbpf-XXXXXX");
	fd = mkostemp(sink->draft, O_CLOEXEC);
	if (fd < 0) {
		int err = fail(sink);

		free(sink->draft);
		sink->draft = NULL;
		return err;
	}
	fchmod(fd, old.st_mode & ACCESSPERMS);
	/* Only root may give a file away, and anyone else's report is still worth having. */
	(void)!fchown(fd, old.st_uid, old.st_gid);
	sink->file = fdopen(fd, "w");
	return 0;
}

static void close_file(struct sink *sink)
{
	if (sink->file && sink->file != stdout && sink->file != stderr)
		fclose(sink->file);
	if (sink->draft)
		unlink(sink->draft);
	free(sink->draft);
	sink->file = NULL;
	sink->draft = NULL;
}

static int open_path(struct sink *sink, const char *path)
{
	struct stat target;
	bool exists = !stat(path, &target);
	int err;

	if (!exists && (errno != ENOENT || path[strlen(path) - 1] == '/'))
		return fail(sink);
	/* /dev/stdout may lead to a log, which must be added to and not replaced. */
	if (exists && (is_stream(&target, stdout) || is_stream(&target, stderr))) {
		sink->file = is_stream(&target, stdout) ? stdout : stderr;
		return 0;
	}
	if (exists && !S_ISREG(target.st_mode)) {
		sink->file = fopen(path, "we");
		return sink->file ? 0 : fail(sink);
	}
	if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		return fail(sink);
	/* This draft is only a trial, so that a run that is killed leaves none behind. */
	sink->path = follow_links(path);
	err = open_draft(sink);
	if (!err) {
		fputc('\n', sink->file);
		err = sink_flush(sink);
	}
	close_file(sink);
	return err;
}

int sink_open(struct sink *sink, const char *path)
{
	int err = 0;

	*sink = (struct sink){ .name = STDOUT_NAME, .file = stdout, .width = ANY_WIDTH };
	if (path && strcmp(path, "-") != 0) {
		*sink = (struct sink){ .name = path, .width = ANY_WIDTH };
		err = open_path(sink, path);
	} else if (fcntl(STDOUT_FILENO, F_GETFL) < 0) {
		err = fail(sink);
	}
	describe_terminal(sink);
	guard_pipe(sink);
	return err;
}

int sink_fd(const struct sink *sink)
{
	return sink->file ? fileno(sink->pipe ?: sink->file) : -1;
}

int sink_begin(struct sink *sink, bool afresh)
{
	if (!sink->path || (sink->file && !afresh))
		return 0;
	close_file(sink);
	return open_draft(sink);
}

int sink_flush(struct sink *sink)
{
	return fflush(sink->file) || ferror(sink->file) ? fail(sink) : 0;
}

int sink_commit(struct sink *sink)
{
	int err = sink_flush(sink);

	if (err || !sink->draft)
		return err;
	if (rename(sink->draft, sink->path))
		return fail(sink);
	free(sink->draft);
	sink->draft = NULL;
	return 0;
}

void sink_close(struct sink *sink)
{
	if (sink->pipe) {
		fclose(sink->file);
		sink->file = sink->pipe;
		sink->pipe = NULL;
	}
	close_file(sink);
	free(sink->path);
	sink->path = NULL;
}
