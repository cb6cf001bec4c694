// SPDX-License-Identifier: GPL-2.0
#include "collect/ring.h"

#include "collect/tracer.h"

bool ring_read(struct ring *ring, struct slow_atom *atom)
{
	const uint64_t one_lap = 1ULL << LAP_SHIFT;

	for (; ring->tail < LOAD(ring->head->position); ring->tail++) {
		struct ring_slot *slot = &ring->slots[ring->tail % ring->length], copy;
		uint64_t unclaimed = ring->tail / ring->length * one_lap;

		/* Moving an empty slot on to the next lap also shuts out a writer that is late. */
		if (LOAD(slot->claim) == unclaimed &&
		    SWAP_IF(slot->claim, unclaimed, unclaimed + one_lap))
			continue;
		copy.seal = LOAD(slot->seal);
		copy.atom = slot->atom;
		if (copy.seal != ring_seal(&copy, ring->tail))
			return false;
		*atom = copy.atom;
		/* An add, since a rival that lost this slot may have yet to take its mark back. */
		__sync_fetch_and_add(&slot->claim, one_lap - 1);
		ring->tail++;
		return true;
	}
	return false;
}
