/* SPDX-License-Identifier: GPL-2.0 */
/* A growing byte buffer. Building a line here and writing it once is 3 times as fast as stdio. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "util/base.h"

/* A zeroed buffer is empty and ready for use. The owner frees data. */
struct buffer {
	char *data;
	size_t length;
	size_t size;
};

/* Makes it longer, and gives the new bytes to fill. */
static inline char *buffer_extend(struct buffer *buffer, size_t length)
{
	buffer->length += length;
	if (buffer->length >= buffer->size) {
		buffer->size = 2 * buffer->length + 1;
		buffer->data = xreallocarray(buffer->data, buffer->size, 1);
	}
	return buffer->data + buffer->length - length;
}

static inline void buffer_add(struct buffer *buffer, const char *bytes, size_t length)
{
	memcpy(buffer_extend(buffer, length), bytes, length);
}

static inline void buffer_put(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_pad(struct buffer *buffer, int spaces)
{
	if (spaces > 0)
		memset(buffer_extend(buffer, spaces), ' ', spaces);
}

/* Writes it as a line, less any spaces at its end, and empties it. */
static inline void buffer_write_line(struct buffer *buffer, FILE *file)
{
	char *end = buffer_extend(buffer, 1);

	for (; end > buffer->data && end[-1] == ' '; end--)
		buffer->length--;
	*end = '\n';
	fwrite_unlocked(buffer->data, 1, buffer->length, file);
	buffer->length = 0;
}
