/* SPDX-License-Identifier: GPL-2.0 */
/* What kworkbpf failed to keep. The one table here drives every format and every sum. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Flags of a loss. */
#define LOSS_IS_TIME (1U << 0)	     /* it is in nanoseconds; the others are counts */
#define LOSS_TIMEHIST_ONLY (1U << 1) /* reports and metrics never have it */
#define LOSS_PROFILE_ONLY (1U << 2)  /* only reports with profiles have it */

/*
 * X(member, flags, noun, rest). The member's name is also the JSON key. The loss line has the
 * amount, the noun (with an "s" after a count other than 1), and then the rest, which says what
 * happened and which figures it touches.
 */
#define LOSSES(X)                                                                                \
	X(overflow, 0, "atom",                                                                   \
	  "summed in (other), so totals are right but other rows are low (raise --max-rows)")    \
	X(unpaired, 0, "atom", "whose end was not seen, so counts and times are low")            \
	X(recursion, 0, "event",                                                                 \
	  "that the kernel did not pass on, so counts may be low, and after a withheld context " \
	  "switch a sched task's time may go to the task after it")                              \
	X(delays, 0, "delay", "for want of room, so delay figures leave out those atoms")        \
	X(excess_ns, LOSS_IS_TIME, "of CPU time",                                                \
	  "beyond what a CPU can have had, which was dropped, so some CPU times are wrong")      \
	X(stacks, LOSS_PROFILE_ONLY, "stack",                                                    \
	  "for want of room, so profiles have more time that is (not sampled)")                  \
	X(profiles, LOSS_TIMEHIST_ONLY, "profile",                                               \
	  "of slow atoms that came too fast to be explained (raise --slower)")                   \
	X(lines, LOSS_TIMEHIST_ONLY, "line", "that came too fast to be listed (raise --slower)")

#define LOSS_MEMBER(member, flags, noun, rest) uint64_t member;

struct losses {
	LOSSES(LOSS_MEMBER)
};

/* One row of the table. */
struct loss {
	const char *key;
	unsigned int flags;
	const char *noun;
	const char *rest;
	size_t offset; /* in struct losses */
};

extern const struct loss loss_table[]; /* ends with a zeroed row */

uint64_t loss_amount(const struct losses *lost, const struct loss *loss);
bool losses_any(const struct losses *lost);
void losses_add(struct losses *sum, const struct losses *more);
