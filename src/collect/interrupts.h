/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc/interrupts says of this machine. */
#pragma once

#include "model/interval.h"

struct interrupts {
	unsigned int nr_lines;	     /* of devices */
	char untraced[UNTRACED_LEN]; /* as in struct interval */
};

void interrupts_read(struct interrupts *interrupts);
