/* SPDX-License-Identifier: GPL-2.0 */
/* Writes JSON a token at a time, several times faster than building objects for json-c to print. */
#pragma once

#include "util/buffer.h"
#include "view/units.h"

/*
 * json-c ignores some allocations that fail, and then drops a member or cuts a string. So call
 * this before it reads or writes text of this length, which has at most this many values.
 */
void require_json_memory(size_t length, size_t nr_values);

/* Begins a value, after a comma if one is due. What closes it is a plain buffer_put(). */
static inline void token_put(struct buffer *out, const char *token)
{
	char last = out->length ? out->data[out->length - 1] : '[';

	if (last != '{' && last != '[' && last != ':')
		buffer_put(out, ",");
	buffer_put(out, token);
}

/* Only for a key that needs no escapes. */
static inline void token_key(struct buffer *out, const char *key)
{
	token_put(out, "\"");
	buffer_put(out, key);
	buffer_put(out, "\":");
}

static inline void token_number(struct buffer *out, uint64_t number)
{
	char digits[NUMBER_LEN];

	token_put(out, format_fixed(digits, number, 0));
}

/* A string that is valid whatever its bytes, or null for NULL; and the same as a key. */
void token_text(struct buffer *out, const char *raw);
void token_text_key(struct buffer *out, const char *raw);
