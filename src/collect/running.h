/* SPDX-License-Identifier: GPL-2.0 */
/* Atoms that have entered and not left: on a CPU, or parked with a task that is not. */
#pragma once

#include "collect/ledger.h"

/* Tells the ledger their CPU time so far, and lists them as flights of an interval, if given. */
void running_read(struct ledger *ledger, struct interval *interval, uint64_t now_ns);
