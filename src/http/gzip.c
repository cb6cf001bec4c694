// SPDX-License-Identifier: GPL-2.0
#include "http/gzip.h"

#include <stdlib.h>
#include <zlib.h>

#include "util/text.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* 16 asks for gzip's header and trailer */
#define MEMORY_LEVEL 8			  /* zlib's default */
#define CHUNK_BYTES 65536

/* The header is a list such as "deflate, gzip;q=0.8". A weight of 0 is a refusal. */
bool gzip_is_accepted(const char *header)
{
	char *list = xstrdup(header), *rest = list;
	bool accepted = false;

	for (char *item; (item = strsep(&rest, ","));) {
		const char *weight = strchr(item, '=');

		if (!strcasecmp(text_trim(strsep(&item, ";")), "gzip"))
			accepted = !weight || strpbrk(weight, "123456789");
	}
	free(list);
	return accepted;
}

void gzip_compress(struct buffer *text)
{
	z_stream stream = { .next_in = (Bytef *)text->data, .avail_in = text->length };
	struct buffer packed = { 0 };
	int result;

	if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	do {
		stream.next_out = (Bytef *)buffer_extend(&packed, CHUNK_BYTES);
		stream.avail_out = CHUNK_BYTES;
		result = deflate(&stream, Z_FINISH);
		packed.length -= stream.avail_out;
	} while (result == Z_OK);
	deflateEnd(&stream);
	free(text->data);
	*text = packed;
}
