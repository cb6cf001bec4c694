/* SPDX-License-Identifier: GPL-2.0 */
/* One slow atom's wait or run in a few lines. */
#pragma once

#include "model/explanation.h"

enum atom_phase {
	PHASE_WAIT,
	PHASE_RUN,
	NR_PHASES
};

struct breakdown_line {
	uint64_t ns;
	char *text; /* raw bytes: "softirq/NET_RX, 180 runs, in udp4_lib_lookup2" */
};

struct breakdown {
	struct breakdown_line *lines; /* the largest first, and then the rest */
	size_t count;
};

/* "waited" or "ran". */
const char *phase_verb(enum atom_phase phase);

/* Stacks are cut to fit the width. */
struct breakdown breakdown_make(const struct explanation *explanation, enum atom_phase phase,
				int width);
void breakdown_free(struct breakdown *breakdown);
