/* SPDX-License-Identifier: GPL-2.0 */
/* Giving idle rows back to the kernel, so that tasks which come and go do not use up its room. */
#pragma once

#include "collect/eviction.h"

/* How soon recycle_rows() should be called again. */
enum pressure {
	PRESSURE_NONE,
	PRESSURE_NEARLY_FULL,
	PRESSURE_EVICTING, /* rows were evicted, and the next call will free them */
};

/* Call after each reading. */
enum pressure recycle_rows(struct row_reader *reader, struct eviction *eviction, uint64_t now_ns);
