// SPDX-License-Identifier: GPL-2.0
/* Items that divide their time between functions in known ways. Each function has an answer. */
#include "lab.h"

#define SHARE_ROUNDS 16
#define SLEEP_ROUNDS 4
#define DEPTH 150
#define NR_FAST 200

static struct item item;

static void run_item(work_func_t function)
{
	item_init(&item, function);
	item_queue(&item, lab_queue, here);
	flush_work(&item.work);
}

/* Defines a function whose calls are recorded under its name, if the atoms are recorded later. */
#define TIMED(name, body)                            \
	static noinline void name(struct atom *atom) \
	{                                            \
		*atom = (struct atom){};             \
		atom_enter(atom);                    \
		body;                                \
		atom_leave(atom);                    \
	}

static struct atom larger[SHARE_ROUNDS], smaller[SHARE_ROUNDS];

static void record_rounds(const char *larger_name, const char *smaller_name, int rounds)
{
	for (int i = 0; i < rounds; i++) {
		record(larger_name, &larger[i]);
		record(smaller_name, &smaller[i]);
	}
}

TIMED(lab_spin_70, spin(35 * MS))
TIMED(lab_spin_30, spin(15 * MS))

static void lab_shares(struct work_struct *work)
{
	for (int i = 0; i < SHARE_ROUNDS; i++) {
		lab_spin_70(&larger[i]);
		lab_spin_30(&smaller[i]);
	}
}

static void play_shares(void)
{
	run_item(lab_shares);
	record_rounds("lab_spin_70", "lab_spin_30", SHARE_ROUNDS);
}

TIMED(lab_sleep_75, usleep_range(30000, 30000))
TIMED(lab_sleep_25, usleep_range(10000, 10000))

static void lab_sleeps(struct work_struct *work)
{
	for (int i = 0; i < SLEEP_ROUNDS; i++) {
		lab_sleep_75(&larger[i]);
		lab_sleep_25(&smaller[i]);
	}
}

static void play_sleeps(void)
{
	run_item(lab_sleeps);
	record_rounds("lab_sleep_75", "lab_sleep_25", SLEEP_ROUNDS);
}

TIMED(lab_interrupts_off, local_irq_disable(); spin(60 * MS); local_irq_enable())
TIMED(lab_interrupts_on, spin(60 * MS))

static void lab_masks(struct work_struct *work)
{
	lab_interrupts_off(&larger[0]);
	lab_interrupts_on(&smaller[0]);
}

static void play_masks(void)
{
	run_item(lab_masks);
	record_rounds("lab_interrupts_off", "lab_interrupts_on", 1);
}

static void lab_beneath(struct work_struct *work)
{
	spin(30 * MS);
	steal_by_softirq(60 * MS);
}

static void play_beneath(void)
{
	run_item(lab_beneath);
}

static noinline void lab_recurse(int depth)
{
	if (depth)
		lab_recurse(depth - 1);
	else
		spin(50 * MS);
}

static void lab_deep(struct work_struct *work)
{
	lab_recurse(DEPTH);
}

static void play_deep_stack(void)
{
	run_item(lab_deep);
}

TIMED(lab_fast_path, spin(500 * US); usleep_range(100, 100))
TIMED(lab_slow_path, spin(300 * MS); usleep_range(20000, 20000))

static bool takes_slow_path;

static void lab_mostly_fast(struct work_struct *work)
{
	if (takes_slow_path)
		lab_slow_path(&larger[0]);
	else
		lab_fast_path(&smaller[0]);
}

static void play_mostly_fast(void)
{
	for (int i = 0; i <= NR_FAST; i++) {
		takes_slow_path = i == NR_FAST / 2;
		run_item(lab_mostly_fast);
	}
}

const struct scenario profile_scenarios[] = {
	{ "shares", play_shares },
	{ "sleeps", play_sleeps },
	{ "masks", play_masks },
	{ "beneath", play_beneath },
	{ "deep_stack", play_deep_stack },
	{ "mostly_fast", play_mostly_fast },
	{},
};
