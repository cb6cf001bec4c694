// SPDX-License-Identifier: GPL-2.0
#include "model/counts.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

/* Where a key is, or belongs. */
static size_t place_of(const struct counts *counts, int key)
{
	size_t at = 0;

	for (size_t end = counts->length; at < end;) {
		size_t middle = (at + end) / 2;

		if (counts->items[middle].key < key)
			at = middle + 1;
		else
			end = middle;
	}
	return at;
}

uint64_t *counts_at(struct counts *counts, int key)
{
	size_t at = place_of(counts, key);

	if (at == counts->length || counts->items[at].key != key) {
		counts->items = array_grow(counts->items, counts->length, sizeof(*counts->items));
		memmove(counts->items + at + 1, counts->items + at,
			(counts->length++ - at) * sizeof(*counts->items));
		counts->items[at] = (struct keyed_count){ .key = key };
	}
	return &counts->items[at].count;
}

uint64_t counts_get(const struct counts *counts, int key)
{
	size_t at = place_of(counts, key);

	return at < counts->length && counts->items[at].key == key ? counts->items[at].count : 0;
}

void counts_add(struct counts *sum, const struct counts *counts)
{
	for_each_count(each, counts)
		*counts_at(sum, each->key) += each->count;
}

void counts_free(struct counts *counts)
{
	free(counts->items);
	*counts = (struct counts){ 0 };
}
