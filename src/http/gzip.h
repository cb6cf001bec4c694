/* SPDX-License-Identifier: GPL-2.0 */
/* Compressing an answer for a client that asks for it. */
#pragma once

#include "util/buffer.h"

/* Whether an Accept-Encoding header, which may be NULL, allows gzip. */
bool gzip_is_accepted(const char *header);

/* Replaces the text with its gzip stream. */
void gzip_compress(struct buffer *text);
