// SPDX-License-Identifier: GPL-2.0
/* Work that outlasts the scenario which starts it, until "release". The busy kinds use CPU 1. */
#include "lab.h"

static struct item item;
static struct atom holder;
static const char *name;
static bool released;
static DECLARE_COMPLETION(release);

static void start(const char *item_name, work_func_t function, int cpu)
{
	name = item_name;
	released = false;
	reinit_completion(&release);
	item_init(&item, function);
	item_queue(&item, lab_queue, cpu);
}

static void await_entry(const struct atom *atom)
{
	while (!READ_ONCE(atom->entry.before_ns))
		usleep_range(100, 200);
}

static noinline void lab_stuck_here(void)
{
	wait_for_completion(&release);
}

static void lab_hang(struct work_struct *work)
{
	atom_enter(&item.atom);
	lab_stuck_here();
	atom_leave(&item.atom);
}

static void play_hang(void)
{
	start("lab_hang", lab_hang, here);
	await_entry(&item.atom);
}

static void lab_starved(struct work_struct *work)
{
	atom_run(&item.atom, 0);
}

static void play_starve(void)
{
	holder = (struct atom){};
	spinner_start(&holder, THERE, U64_MAX);
	await_entry(&holder);
	start("lab_starved", lab_starved, THERE);
}

static void lab_churn(struct work_struct *work)
{
	atom_enter(&item.atom);
	while (!READ_ONCE(released)) {
		atom_spin(&item.atom, 1 * MS);
		cond_resched();
	}
	atom_leave(&item.atom);
}

static void play_churn(void)
{
	start("lab_churn", lab_churn, THERE);
	await_entry(&item.atom);
}

/* Returns once the churning item has had 200 ms more of its CPU. */
static void play_watch_churn(void)
{
	u64 goal_ns = READ_ONCE(item.atom.own_ns) + 201 * MS;

	while (READ_ONCE(item.atom.own_ns) < goal_ns)
		msleep(10);
}

static void play_release(void)
{
	spinner_release();
	WRITE_ONCE(released, true);
	complete(&release);
	flush_work(&item.work);
	record(name, &item.atom);
}

const struct scenario stuck_scenarios[] = {
	{ "hang", play_hang },	     { "starve", play_starve },
	{ "churn", play_churn },     { "watch_churn", play_watch_churn },
	{ "release", play_release }, {},
};
