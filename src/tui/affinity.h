/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU affinity of an interrupt on this machine, from /proc/irq. */
#pragma once

#include "model/work.h"

/*
 * Returns text such as "0-7, in effect 2" for the caller to free, or NULL if there is no such IRQ.
 */
char *affinity_describe(const struct work *work);
