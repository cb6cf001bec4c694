/* SPDX-License-Identifier: GPL-2.0 */
/* Works out from the recorded past where one slow atom's time went. */
#pragma once

#include "bpf/ring.h"
#include "collect/past.h"
#include "model/explanation.h"

/* What must be known of an atom besides its times. */
struct explained_atom {
	const struct slow_atom *times;
	int cpu;
	bool is_task;
	bool is_part;
	/* its delay is its thread's or its queue's, and not just its CPU's */
	bool waits_for_thread;
};

/* Sets the past's window to the atom and a little around it, within these times. */
void explain_set_window(struct past *past, const struct slow_atom *times, uint64_t since_ns,
			uint64_t now_ns);

struct explanation explain_atom(struct past *past, const struct explained_atom *atom);
