/* SPDX-License-Identifier: GPL-2.0 */
/* Where a report goes. An existing file stays as it is until a whole new one can replace it. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "cli/config.h"
#include "format/output.h"
#include "util/buffer.h"
#include "util/draft.h"

#define STDOUT_NAME "standard output"

struct sink {
	const char *name; /* for messages */
	FILE *file;
	bool on_terminal;
	bool color; /* on a terminal that has it, unless NO_COLOR is set */
	int height; /* of the terminal, or 0 */
	int width;  /* of the terminal, or $COLUMNS, or ANY_WIDTH */
	/* Set by the caller: the first line is written again if the file is truncated. */
	bool has_heading;

	/* Private. */
	int fd;	   /* what file writes to */
	int error; /* the first failure of a write, as a negative errno */
	struct draft draft;
	struct buffer heading;
	struct buffer unwritten; /* the start of a line whose end has not come yet */
};

/*
 * All of these report their own failure, except for a closed pipe, which is a quiet -EPIPE.
 * sink_open() only makes sure that the path can be written. NULL and "-" are standard output.
 * Writing fails if the reader has stalled and a stop was requested: see util/stall.h.
 */
int sink_open(struct sink *sink, const char *path);

/* Whether it writes a regular file that was named by its path. */
bool sink_is_file(const struct sink *sink);

/* For poll(), which gives POLLERR once there is no reader; or -1. */
int sink_fd(const struct sink *sink);

/* Makes sink->file ready for writing. With afresh, what is written will replace all before it. */
int sink_begin(struct sink *sink, bool afresh);

/* What a format needs in order to write to it. The layout may be NULL. */
struct output sink_output(const struct sink *sink, const struct config *config,
			  const struct layout *layout);

/* Both flush. sink_commit() also puts the file in its place; more may be written after it. */
int sink_flush(struct sink *sink);
int sink_commit(struct sink *sink);

/* Throws away a file that was never committed. */
void sink_close(struct sink *sink);
