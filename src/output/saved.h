/* SPDX-License-Identifier: GPL-2.0 */
/* Reads saved JSON back, one object at a time, in constant memory. */
#pragma once

#include "model/atom.h"
#include "model/interval.h"

struct saved;

/* "-" is standard input. Every function here reports its own failure, never as -EINVAL. */
int saved_open(struct saved **saved, const char *path);
void saved_close(struct saved *saved);

/* The file is taken to end once this descriptor is readable. */
void saved_stop_on(struct saved *saved, int fd);

/* Fills the empty *interval and gives 1, or gives 0 at the end. A file with none is an error. */
int saved_read(struct saved *saved, struct interval *interval);

/* The same for what timehist saved. The atom is valid until the next call. Losses are added. */
int saved_read_atom(struct saved *saved, struct atom *atom, struct losses *lost);
