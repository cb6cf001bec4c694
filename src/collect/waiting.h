/* SPDX-License-Identifier: GPL-2.0 */
/* Atoms that have been raised and have not entered. */
#pragma once

#include "collect/names.h"
#include "model/interval.h"

struct waiting {
	struct tracer *tracer;
	struct names *names;
	const struct bpf_program *inspectors[NR_CLASSES];
	uint64_t refused; /* raises that found no room */
	/* items raised by then may have company that is not in the table */
	uint64_t missed_until_ns;
	uint64_t judged_ns; /* when a sweep last freed entries */
	/* A bit for each entry that was not queued then. */
	uint8_t suspects[PENDING_SETS * PENDING_WAYS / 8];
};

void waiting_open(struct waiting *waiting, struct tracer *tracer, struct names *names);

/* Sweeps out the entries of cancelled items, and lists the rest in an interval, if given. */
void waiting_read(struct waiting *waiting, struct interval *interval, uint64_t now_ns);
