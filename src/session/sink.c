// SPDX-License-Identifier: GPL-2.0
#include "session/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/values.h"
#include "util/base.h"
#include "util/stall.h"
#include "view/layout.h"

#define MAX_WIDTH 10000
#define DEFAULT_WIDTH 80

static int fail(const struct sink *sink, int err)
{
	if (!err || err == -EPIPE)
		return err;
	if (err == -ECANCELED)
		return log_fail(-EIO, "stopped while nothing was reading %s, so it is cut short",
				sink->name);
	return log_fail(-EIO, "cannot write %s: %s", sink->name, strerror(-err));
}

static int write_all(int fd, const char *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t written = write(fd, bytes + done, length - done);

		if (written < 0)
			return -errno;
		done += written;
	}
	return 0;
}

static int write_with_heading(struct sink *sink, const char *lines, size_t length)
{
	struct buffer both = { 0 };
	int err;

	buffer_add(&both, sink->heading.data, sink->heading.length);
	buffer_add(&both, lines, length);
	err = write_all(sink->fd, both.data, both.length);
	free(both.data);
	return err;
}

/*
 * Adds to a file that is already in its place, where logrotate may truncate it at any moment.
 * The kernel does not truncate in the middle of a write(), so the file always starts with a whole
 * line, and O_APPEND leaves no hole before it.
 */
static int append_lines(struct sink *sink, size_t length)
{
	struct buffer *lines = &sink->unwritten;
	int err;

	if (sink->heading.length && !lseek(sink->fd, 0, SEEK_END)) {
		err = write_with_heading(sink, lines->data, length);
	} else {
		err = write_all(sink->fd, lines->data, length);
		/* If the lines landed at the start, it was truncated just after the check above. */
		if (!err && sink->heading.length && lseek(sink->fd, 0, SEEK_CUR) == (off_t)length)
			err = ftruncate(sink->fd, 0)
				      ? -errno
				      : write_with_heading(sink, lines->data, length);
	}
	lines->length -= length;
	memmove(lines->data, lines->data + length, lines->length);
	return err;
}

static int write_file(struct sink *sink, const char *bytes, size_t length)
{
	struct buffer *heading = &sink->heading;
	const char *end;
	int err = 0;

	if (sink->draft.name) {
		if (sink->has_heading &&
		    !(heading->length && heading->data[heading->length - 1] == '\n')) {
			end = memchr(bytes, '\n', length);
			buffer_add(heading, bytes, end ? (size_t)(end + 1 - bytes) : length);
		}
		return write_all(sink->fd, bytes, length);
	}
	buffer_add(&sink->unwritten, bytes, length);
	end = memrchr(bytes, '\n', length);
	if (end)
		err = append_lines(sink, sink->unwritten.length - (bytes + length - (end + 1)));
	return err;
}

static ssize_t on_write(void *cookie, const char *bytes, size_t length)
{
	struct sink *sink = cookie;

	if (!sink->error)
		sink->error = sink_is_file(sink) ? write_file(sink, bytes, length)
						 : stall_write(sink->fd, bytes, length);
	return sink->error ? 0 : (ssize_t)length;
}

/* The descriptor may be a negative errno, which is passed on. */
static int open_stream(struct sink *sink, int fd)
{
	if (fd < 0)
		return fd;
	sink->fd = fd;
	sink->file = fopencookie(sink, "w", (cookie_io_functions_t){ .write = on_write });
	if (!sink->file)
		return -ENOMEM;
	/* As stdio would do, so that lines and messages on stderr appear in order. */
	if (isatty(fd))
		setvbuf(sink->file, NULL, _IOLBF, 0);
	return 0;
}

static void close_stream(struct sink *sink)
{
	if (sink->file) {
		fclose(sink->file);
		if (sink->fd > STDERR_FILENO)
			close(sink->fd);
	}
	draft_discard(&sink->draft);
	sink->file = NULL;
	sink->heading.length = sink->unwritten.length = 0;
}

static void describe_terminal(struct sink *sink)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
	const char *columns = getenv("COLUMNS");
	struct winsize size = { 0 };
	uint64_t width;

	sink->on_terminal = isatty(sink_fd(sink));
	sink->color =
		sink->on_terminal && !(no_color && *no_color) && term && strcmp(term, "dumb") != 0;
	if (sink->on_terminal) {
		ioctl(sink->fd, TIOCGWINSZ, &size);
		sink->height = size.ws_row;
		sink->width = size.ws_col ? size.ws_col : DEFAULT_WIDTH;
	}
	if (columns && !parse_number(columns, 1, MAX_WIDTH, &width))
		sink->width = (int)width;
}

static bool is_open_as(const struct stat *target, int fd)
{
	struct stat open;

	return !fstat(fd, &open) && open.st_dev == target->st_dev && open.st_ino == target->st_ino;
}

/* This draft is only a trial, so that a run that is killed leaves none behind. */
static int try_draft(struct sink *sink)
{
	int fd = draft_create(&sink->draft);
	int err;

	if (fd < 0)
		return fd;
	err = write_all(fd, "\n", 1);
	close(fd);
	draft_discard(&sink->draft);
	return err;
}

static int open_path(struct sink *sink, const char *path)
{
	struct stat target;
	bool exists = !stat(path, &target);

	if (!exists && (errno != ENOENT || path[strlen(path) - 1] == '/'))
		return -errno;
	/* /dev/stdout may lead to a log, which must be added to and not replaced. */
	for (int fd = STDOUT_FILENO; exists && fd <= STDERR_FILENO; fd++)
		if (is_open_as(&target, fd))
			return open_stream(sink, fd);
	if (exists && !S_ISREG(target.st_mode)) {
		int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);

		return open_stream(sink, fd < 0 ? -errno : fd);
	}
	if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS))
		return -errno;
	return draft_locate(&sink->draft, path) ?: try_draft(sink);
}

int sink_open(struct sink *sink, const char *path)
{
	bool is_stdout = !path || !strcmp(path, "-");
	int err;

	*sink = (struct sink){ .name = is_stdout ? STDOUT_NAME : path, .width = ANY_WIDTH };
	if (is_stdout)
		err = open_stream(sink, fcntl(STDOUT_FILENO, F_GETFL) < 0 ? -errno : STDOUT_FILENO);
	else
		err = open_path(sink, path);
	describe_terminal(sink);
	return fail(sink, err);
}

bool sink_is_file(const struct sink *sink)
{
	return sink->draft.target;
}

int sink_fd(const struct sink *sink)
{
	return sink->file ? sink->fd : -1;
}

int sink_begin(struct sink *sink, bool afresh)
{
	if (!sink_is_file(sink) || (sink->file && !afresh))
		return 0;
	close_stream(sink);
	return fail(sink, open_stream(sink, draft_create(&sink->draft)));
}

struct output sink_output(const struct sink *sink, const struct config *config,
			  const struct layout *layout)
{
	struct output_options options = {
		.from_file = config->input,
		.in_intervals = config->interval_ns,
		.classes_named = config->classes_named,
		.delays_only = config->subcommand == CMD_LATENCY,
		.histograms = config->histograms,
		.profiles = config->subcommand == CMD_PROFILE,
		.findings = config->subcommand == CMD_WHY,
		.columns_named = config->given[OPT_FIELDS],
		.order_named = config->given[OPT_SORT],
		.figure_named = config->given[OPT_OF],
		.figure = config->figure,
		.stacks = config->stacks,
		.dates = config->given[OPT_DATE],
		.max_rows = config->max_rows,
	};

	return (struct output){
		.options = options,
		.layout = layout,
		.file = sink->file,
		.on_terminal = sink->on_terminal,
		.color = sink->color,
		.width = sink->width,
	};
}

int sink_flush(struct sink *sink)
{
	if (fflush(sink->file) || ferror(sink->file))
		return fail(sink, sink->error ?: errno ? -errno : -EIO);
	return sink->unwritten.length ? fail(sink, append_lines(sink, sink->unwritten.length)) : 0;
}

int sink_commit(struct sink *sink)
{
	int err = sink_flush(sink);

	return err || !sink->draft.name ? err : fail(sink, draft_commit(&sink->draft));
}

void sink_close(struct sink *sink)
{
	close_stream(sink);
	draft_free(&sink->draft);
	free(sink->heading.data);
	free(sink->unwritten.data);
	*sink = (struct sink){ 0 };
}
