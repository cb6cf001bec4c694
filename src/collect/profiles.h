/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's table of stacks into the profiles of an interval's rows. */
#pragma once

#include "collect/actors.h"
#include "collect/row_reader.h"

struct profiles {
	struct row_reader *reader;
	struct slot_state *slots;     /* NULL if there are no profiles */
	struct held_atom *held_atoms; /* if only slow atoms are wanted */
};

void profiles_open(struct profiles *profiles, struct row_reader *reader);
void profiles_close(struct profiles *profiles);

/* Adds what is new to the interval. Call it often, and always before rows are recycled. */
void profiles_read(struct profiles *profiles, struct interval *interval, uint64_t now_ns);

/* Gives every row of an interval that has ended a profile, with the widths of its figures. */
void profiles_finish(const struct profiles *profiles, struct interval *interval);
