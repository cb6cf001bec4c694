/* SPDX-License-Identifier: GPL-2.0 */
/* Atoms that have entered and not left: on a CPU, or parked with a task that is not. */
#pragma once

#include "collect/row_reader.h"

/*
 * The CPU time of an atom under way may include an NMI that has yet to be told of, and what has
 * been credited is never taken back. So it is credited only where an interval needs it.
 */
enum reading_kind {
	READING_FIRST,	/* credits it, to be thrown away with all that came before */
	READING_MIDWAY, /* does not */
	READING_LAST,	/* credits it, and lists the atoms as the interval's flights */
};

/* Reads them together with the reader's rows. */
void running_read(struct row_reader *reader, struct interval *interval, enum reading_kind kind,
		  uint64_t now_ns);
