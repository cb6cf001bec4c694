// SPDX-License-Identifier: GPL-2.0
/* The payload "profile", which the kernel's rows do not hold: only saved reports have it. */
#include "collect/payloads.h"

void profile_read_row(UNUSED struct tracer *tracer, UNUSED uint32_t index, UNUSED struct row *row)
{
}

void profile_clear_row(UNUSED struct tracer *tracer, UNUSED uint32_t index)
{
}
