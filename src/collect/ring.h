/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's side of one ring of slow atoms. bpf/ring.h has the rules. */
#pragma once

#include <stdint.h>

#include "bpf/ring.h"

struct ring {
	const struct ring_head *head;
	struct ring_slot *slots;
	uint64_t length;
	uint64_t tail; /* the next position to read */
};

/* Copies the next atom and frees its slot. False if there is none, or it is still being written. */
bool ring_read(struct ring *ring, struct slow_atom *atom);
