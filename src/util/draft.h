/* SPDX-License-Identifier: GPL-2.0 */
/* Replaces a regular file atomically: a draft is written beside it, then renamed over it. */
#pragma once

/* A zeroed one has no file. The functions return a negative errno if they fail, and log nothing. */
struct draft {
	char *target;	  /* the name of the file to replace, within the directory */
	int directory_fd; /* held open, so that a later change to the path cannot redirect it */
	char *name;	  /* of the draft, or NULL while there is none */
};

/* Finds the file that the path names, which may not exist yet. A link is kept, not replaced. */
int draft_locate(struct draft *draft, const char *path);

/* Returns the descriptor of a new draft, which has the target's mode and owner, and appends. */
int draft_create(struct draft *draft);

int draft_commit(struct draft *draft);
void draft_discard(struct draft *draft);

/* Also discards a draft that was not committed. */
void draft_free(struct draft *draft);
