/* SPDX-License-Identifier: GPL-2.0 */
/* Where one slow atom's time went, as the flight recorder saw it. */
#pragma once

#include "model/excerpt.h"
#include "model/profile.h"

/* The stack of time that lies before the recorded past. It has no holder. */
#define NOT_RECORDED "(not recorded)"

/* The innermost frame of an item that held its queue while it slept. */
#define ASLEEP "(asleep)"

/* It is zero for an atom that has not been explained. The profiles have been fitted. */
struct explanation {
	struct profile *profile;
	struct profile *interruptions; /* who took the CPU during the run, as PROFILE_DELAY */
	struct excerpt *excerpt;
};

void explanation_free(struct explanation *explanation);
