// SPDX-License-Identifier: GPL-2.0
/* This follows only strings and brackets. The rest of the syntax is left for json-c to check. */
#include "format/json/split.h"

#include <json.h>
#include <stdlib.h>

/*
 * The largest row has 36,000 values in 500 kB: 8,192 CPUs, two full histograms and a stack. The
 * smallest has over 150 bytes, so a real report is too long before it has too many.
 */
#define MAX_OBJECT_BYTES (1 << 30)
#define MAX_ELEMENTS 8000000
#define MAX_PIECE_BYTES (16 << 20)
#define MAX_PIECE_VALUES 100000

/* Inside the object, and inside one of its lists. */
#define LIST_DEPTH 2

const char *const long_list_keys[NR_LONG_LISTS] = { "works", "in_flight" };

/* The bytes that mean something here. A control character is a fault, unless it is white space. */
static const bool marks_in_string[256] = { [0 ... 31] = true, ['"'] = true, ['\\'] = true };
static const bool marks_outside[256] = {
	[0 ... ' '] = true, ['"'] = true, [','] = true, ['{'] = true,
	['}'] = true,	    ['['] = true, [']'] = true,
};

/* A chunk of input. It is copied in long runs, each when the piece that it belongs to changes. */
struct chunk {
	const char *uncopied;
	const char *at;
};

static struct piece_size *current_size(struct split *split)
{
	return split->list ? &split->element_size : &split->outline_size;
}

static void copy_up_to(struct split *split, struct chunk *chunk, const char *end)
{
	struct piece_size *size = current_size(split);
	size_t length = end - chunk->uncopied;

	buffer_add(split->list ?: &split->outline, chunk->uncopied, length);
	chunk->uncopied = end;
	size->bytes += length;
	split->nr_bytes += length;
	split->most_values = MAX(split->most_values, size->values);
	if (size->values > MAX_PIECE_VALUES)
		split->fault = "a row or a header is over the limit of 100,000 values";
	else if (size->bytes > MAX_PIECE_BYTES)
		split->fault = "a row or a header is over the limit of 16 MB";
	else if (split->nr_elements > MAX_ELEMENTS)
		split->fault = "one report is over the limit of 8 million rows";
	else if (split->nr_bytes > MAX_OBJECT_BYTES)
		split->fault = "one report is over the limit of 1 GB";
}

static void begin_element(struct split *split)
{
	buffer_put(split->list, "[");
	split->element_size = (struct piece_size){ .values = 1 };
	split->nr_elements++;
}

/* At the "[" of a member of the object. */
static void begin_list(struct split *split, struct chunk *chunk)
{
	copy_up_to(split, chunk, chunk->at + 1);
	for (enum long_list list = 0; list < NR_LONG_LISTS; list++) {
		const char *key = split->outline.data + split->key_at;
		size_t length = strlen(long_list_keys[list]);

		if (split->key_at + length < split->outline.length && key[length] == '"' &&
		    !memcmp(key, long_list_keys[list], length)) {
			split->list = &split->lists[list];
			split->list->length = 0; /* of two equal keys, the last counts */
			begin_element(split);
		}
	}
}

/* At the comma or the bracket that follows an element of a long list. */
static void end_element(struct split *split, struct chunk *chunk)
{
	bool more = *chunk->at == ',';

	if (split->last == ',' || (split->last == '[' && more))
		split->fault = NOT_JSON;
	copy_up_to(split, chunk, chunk->at);
	buffer_add(split->list, "]", sizeof("]"));
	if (more) {
		chunk->uncopied++;
		begin_element(split);
	} else {
		split->list = NULL;
	}
}

static void open_bracket(struct split *split, struct chunk *chunk)
{
	/* This finds a line that was cut short and then appended to, without reading to the end. */
	if (split->depth && split->last != ':' && split->last != ',' && split->last != '[')
		split->fault = NOT_JSON;
	if (++split->depth > JSON_TOKENER_DEFAULT_DEPTH)
		split->fault = NOT_JSON;
	current_size(split)->values++;
	if (split->depth == LIST_DEPTH && *chunk->at == '[')
		begin_list(split, chunk);
}

static void handle_mark(struct split *split, struct chunk *chunk)
{
	bool between_elements = split->list && split->depth == LIST_DEPTH;

	switch (*chunk->at) {
	case '"':
		split->in_string = true;
		if (split->depth == 1)
			split->key_at = split->outline.length + (chunk->at + 1 - chunk->uncopied);
		break;
	case ',':
		if (between_elements)
			end_element(split, chunk);
		else
			current_size(split)->values++;
		break;
	case '{':
	case '[':
		open_bracket(split, chunk);
		break;
	case '}':
	case ']':
		if (between_elements)
			end_element(split, chunk);
		split->complete = !--split->depth;
		break;
	case ' ':
	case '\t':
	case '\r':
	case '\n':
		return;
	default:
		split->fault = NOT_JSON;
	}
	split->last = *chunk->at;
}

static void handle_mark_in_string(struct split *split, char mark)
{
	if (mark == '"')
		split->in_string = false;
	else if (mark == '\\')
		split->escaped = true;
	else
		split->fault = NOT_JSON;
}

static const char *find_mark(const bool *marks, const char *at, const char *end)
{
	while (at < end && !marks[(unsigned char)*at])
		at++;
	return at;
}

size_t split_feed(struct split *split, const char *bytes, size_t length)
{
	struct chunk chunk = { bytes, bytes };
	const char *end = bytes + length;

	while (chunk.at < end && !split->complete && !split->fault) {
		const char *from = chunk.at;

		if (split->escaped) {
			split->escaped = false;
			if (!*chunk.at)
				split->fault = NOT_JSON;
		} else if (split->in_string) {
			chunk.at = find_mark(marks_in_string, from, end);
			if (chunk.at == end)
				break;
			handle_mark_in_string(split, *chunk.at);
		} else {
			chunk.at = find_mark(marks_outside, from, end);
			if (chunk.at > from)
				split->last = chunk.at[-1];
			if (chunk.at == end)
				break;
			handle_mark(split, &chunk);
		}
		chunk.at++;
	}
	copy_up_to(split, &chunk, chunk.at);
	if (split->complete)
		buffer_add(&split->outline, "", 1);
	return chunk.at - bytes;
}

void split_free(struct split *split)
{
	free(split->outline.data);
	for (enum long_list list = 0; list < NR_LONG_LISTS; list++)
		free(split->lists[list].data);
	*split = (struct split){ 0 };
}
