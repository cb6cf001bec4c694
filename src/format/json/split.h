/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Splits the text of one JSON object into pieces that json-c can parse in bounded memory. json-c
 * takes 20 times the size of a report, and 250 times that of "{},{},...". So the long lists are
 * set aside as text, to be parsed one element at a time.
 */
#pragma once

#include "util/buffer.h"

#define NOT_JSON "not valid JSON: it is damaged, or cut short"

enum long_list {
	LIST_WORKS,
	LIST_FLIGHTS,
	NR_LONG_LISTS,
};

extern const char *const long_list_keys[NR_LONG_LISTS];

/* A zeroed one is ready for the "{" that begins an object. */
struct split {
	struct buffer outline;		    /* the object with its long lists empty, and a NUL */
	struct buffer lists[NR_LONG_LISTS]; /* each element as a list of one, and a NUL */
	size_t most_values;		    /* no piece has more */
	bool complete;
	const char *fault; /* why the object is refused */
	/* Private. */
	struct buffer *list; /* the one that is being filled, or NULL */
	struct piece_size {
		size_t bytes;
		size_t values;
	} outline_size, element_size;
	size_t nr_bytes;
	size_t nr_elements;
	size_t key_at; /* where the outline's latest string begins */
	int depth;
	char last; /* the latest byte that is neither white space nor inside a string */
	bool in_string;
	bool escaped;
};

/* Takes bytes until the object is complete or has a fault, and gives how many it took. */
size_t split_feed(struct split *split, const char *bytes, size_t length);

/* Leaves it zeroed. */
void split_free(struct split *split);
