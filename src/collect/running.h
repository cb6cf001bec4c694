/* SPDX-License-Identifier: GPL-2.0 */
/* Atoms that have entered and not left: on a CPU, or parked with a task that is not. */
#pragma once

#include "collect/ledger.h"

/* Reads them together with the ledger's rows, and if asked lists them as the interval's flights. */
void running_read(struct ledger *ledger, struct interval *interval, bool list, uint64_t now_ns);
