// SPDX-License-Identifier: GPL-2.0
/* Timer callbacks. An hrtimer's raise is its hard expiry. */
#include <linux/hrtimer.h>
#include <linux/timer.h>

#include "lab.h"

#define ROUNDS 5

typedef enum hrtimer_restart hrtimer_fn(struct hrtimer *timer);

static struct atom atom;

static void lab_timer(struct timer_list *timer)
{
	atom_run(&atom, 2 * MS);
}

static void play_timer(void)
{
	static DEFINE_TIMER(timer, lab_timer);

	for (int i = 0; i < ROUNDS; i++) {
		gate_close(GATE_SOFTIRQS, &atom);
		timer.expires = jiffies;
		add_timer_on(&timer, here);
		gate_open(GATE_SOFTIRQS, &atom, 2 * TICK_NSEC + MS);
		atom_await(&atom);
		record("lab_timer", &atom);
	}
}

static void play_hrtimer_on(const char *name, hrtimer_fn *function, clockid_t clock,
			    enum hrtimer_mode mode, u64 slack_ns)
{
	static struct hrtimer timer;

	mode |= HRTIMER_MODE_ABS_PINNED;
#if SINCE(6, 13)
	hrtimer_setup(&timer, function, clock, mode);
#else
	hrtimer_init(&timer, clock, mode);
	timer.function = function;
#endif
	for (int i = 0; i < ROUNDS; i++) {
		u64 expiry_ns;

		gate_close(GATE_INTERRUPTS, &atom);
		expiry_ns = now_ns() + 1 * MS;
		atom.raise = (struct instant){ expiry_ns + slack_ns, expiry_ns + slack_ns };
		hrtimer_start_range_ns(&timer, expiry_ns + timer.base->offset, slack_ns, mode);
		gate_open(GATE_INTERRUPTS, &atom, 4 * MS);
		atom_await(&atom);
		hrtimer_cancel(&timer);
		record(name, &atom);
	}
}

#define HRTIMER(name, clock, mode, slack_ns)                                      \
	static enum hrtimer_restart lab_##name(struct hrtimer *timer)             \
	{                                                                         \
		atom_run(&atom, 1 * MS);                                          \
		return HRTIMER_NORESTART;                                         \
	}                                                                         \
	static void play_##name(void)                                             \
	{                                                                         \
		play_hrtimer_on("lab_" #name, lab_##name, clock, mode, slack_ns); \
	}

HRTIMER(hard, CLOCK_MONOTONIC, HRTIMER_MODE_HARD, 0)
HRTIMER(soft, CLOCK_MONOTONIC, HRTIMER_MODE_SOFT, 0)
HRTIMER(wall, CLOCK_REALTIME, HRTIMER_MODE_HARD, 0)
/* Alone on its clock, it is run by the next timer interrupt, long before its hard expiry. */
HRTIMER(early, CLOCK_TAI, HRTIMER_MODE_HARD, 100ULL * NSEC_PER_SEC)

const struct scenario timer_scenarios[] = {
	{ "timer", play_timer }, { "hard", play_hard },	  { "soft", play_soft },
	{ "wall", play_wall },	 { "early", play_early }, {},
};
