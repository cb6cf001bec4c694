/* SPDX-License-Identifier: GPL-2.0 */
/* Giving idle rows back to the kernel, so that tasks which come and go do not use up its room. */
#pragma once

#include "collect/row_reader.h"

/* Once half of the room is taken, retires idle rows, and frees those retired the time before. */
void recycle_rows(struct row_reader *reader, uint64_t now_ns);
