/* SPDX-License-Identifier: GPL-2.0 */
/* Counts by a small number, such as a CPU or an IRQ line. A zeroed one is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct counts {
	struct keyed_count {
		int key;
		uint64_t count;
	} * items; /* in the order of their keys */
	size_t length;
};

#define for_each_count(each, counts)                           \
	for (const struct keyed_count *each = (counts)->items; \
	     (each) && (each) < (counts)->items + (counts)->length; (each)++)

/* The count of this key, which is added if it is not there. That moves the others. */
uint64_t *counts_at(struct counts *counts, int key);
uint64_t counts_get(const struct counts *counts, int key);

void counts_add(struct counts *sum, const struct counts *counts);
void counts_free(struct counts *counts);
