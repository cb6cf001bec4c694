// SPDX-License-Identifier: GPL-2.0
#include "output/token.h"

#include <json.h>
#include <stdlib.h>

#include "util/text.h"

static void put_escaped(struct buffer *out, const char *raw)
{
	char *text = text_utf8(raw);
	struct json_object *json = json_object_new_string(text);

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
