/* SPDX-License-Identifier: GPL-2.0 */
/* Reads saved JSON back, one object at a time. */
#pragma once

#include <sys/types.h>

#include "model/atom.h"
#include "model/interval.h"

struct saved;

/* "-" is standard input. Every function here reports its own failure. */
int saved_open(struct saved **saved, const char *path);
void saved_close(struct saved *saved);

/* The file is taken to end once this descriptor is readable. */
void saved_stop_on(struct saved *saved, int fd);

/*
 * Fills the empty *interval and gives 1, or gives 0 at the end. A file with none is an error. So
 * is a report that cannot be summed with those before it, which gives -EXDEV.
 */
int saved_read(struct saved *saved, struct interval *interval);

/* False if reading now would wait for a pipe's writer to begin the next interval. */
bool saved_ready(struct saved *saved);

/* Where the next interval begins, or -1 in a pipe; and going back to such a place. */
off_t saved_tell(const struct saved *saved);
int saved_seek(struct saved *saved, off_t offset);

/* The same for timehist's lines. An atom lasts until the next call. Losses go to the sum. */
int saved_read_atom(struct saved *saved, struct atom *atom, struct interval *sum);
