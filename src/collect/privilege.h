/* SPDX-License-Identifier: GPL-2.0 */
/* The capabilities that tracing needs, and giving up the rest. */
#pragma once

enum {
	KEEP_FILES = 1 << 0,	/* files will still be created or replaced */
	KEEP_SIGNALS = 1 << 1,	/* a command, perhaps of another user, may have to be signalled */
	KEEP_TRACING = 1 << 2,	/* another collector may be opened */
	KEEP_PRIORITY = 1 << 3, /* the flight recorder will raise its own priority */
};

/* The names of the capabilities that tracing needs and this process lacks, or NULL. */
const char *privilege_missing(void);

/* Call after collector_open(), once any command has been forked and any port bound. */
int privilege_drop(unsigned int keep);
