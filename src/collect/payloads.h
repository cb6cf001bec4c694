/* SPDX-License-Identifier: GPL-2.0 */
/* The collector's part in each of a row's payloads: see model/row.h. */
#pragma once

#include "collect/tracer.h"
#include "model/row.h"

/* Both do nothing unless the payload was asked for. */
#define DECLARE_PAYLOAD(name)                                                         \
	/* Adds what is new in one of the kernel's rows to an interval's row. */      \
	void name##_read_row(struct tracer *tracer, uint32_t index, struct row *row); \
	/* Readies one of the kernel's rows for its next use. */                      \
	void name##_clear_row(struct tracer *tracer, uint32_t index);

ROW_PAYLOADS(DECLARE_PAYLOAD)

#define READ_PAYLOAD(name) name##_read_row(tracer, index, row);
#define CLEAR_PAYLOAD(name) name##_clear_row(tracer, index);

static inline void payloads_read(struct tracer *tracer, uint32_t index, struct row *row)
{
	ROW_PAYLOADS(READ_PAYLOAD)
}

static inline void payloads_clear(struct tracer *tracer, uint32_t index)
{
	ROW_PAYLOADS(CLEAR_PAYLOAD)
}
