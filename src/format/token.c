// SPDX-License-Identifier: GPL-2.0
#include "format/token.h"

#include <json.h>
#include <stdlib.h>

#include "util/text.h"

/* An empty object takes 800 bytes. A string is copied twice, into a buffer that doubles. */
#define MEMORY_PER_VALUE 1024
#define MEMORY_PER_BYTE 4
#define HEAP_STEP (256 << 10) /* malloc() asks the kernel for more than it needs */
#define LONGEST_ESCAPE (sizeof("\\u0000") - 1)

void require_json_memory(size_t length, size_t nr_values)
{
	require_memory(length * MEMORY_PER_BYTE + nr_values * MEMORY_PER_VALUE + HEAP_STEP);
}

static void put_escaped(struct buffer *out, const char *raw)
{
	char *text = text_utf8(raw);
	struct json_object *json;

	require_json_memory(strlen(text) * LONGEST_ESCAPE, 1);
	json = json_object_new_string(text);
	token_put(out, json_object_to_json_string_ext(json, JSON_C_TO_STRING_NOSLASHESCAPE));
	json_object_put(json);
	free(text);
}

void token_text(struct buffer *out, const char *raw)
{
	if (!raw) {
		token_put(out, "null");
	} else if (!text_is_plain(raw) || strchr(raw, '"') || strchr(raw, '\\')) {
		put_escaped(out, raw);
	} else {
		token_put(out, "\"");
		buffer_put(out, raw);
		buffer_put(out, "\"");
	}
}

void token_text_key(struct buffer *out, const char *raw)
{
	token_text(out, raw);
	buffer_put(out, ":");
}
