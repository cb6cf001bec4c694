// SPDX-License-Identifier: GPL-2.0
/* Softirqs and what runs in them. Nothing else in a guest raises HI or TASKLET. */
#include <linux/etherdevice.h>

#include "lab.h"

#define ROUNDS 5
#define NR_POLLS 4
#define LAST_PACKETS 10

static struct atom atoms[NR_POLLS];
static int nr_run;

static void lab_tasklet(struct tasklet_struct *tasklet)
{
	atom_run(&atoms[0], 2 * MS);
}

static void lab_nothing(struct tasklet_struct *tasklet)
{
}

static DECLARE_TASKLET(plain, lab_tasklet);
static DECLARE_TASKLET(nothing, lab_nothing);

static void begin(void)
{
	memset(atoms, 0, sizeof(atoms));
	nr_run = 0;
	gate_close(GATE_SOFTIRQS, &atoms[0]);
}

static void play_rounds(const char *name, struct tasklet_struct *tasklet)
{
	for (int i = 0; i < ROUNDS; i++) {
		begin();
		tasklet_hi_schedule(tasklet);
		gate_open(GATE_SOFTIRQS, &atoms[0], 3 * MS);
		atom_await(&atoms[0]);
		record(name, &atoms[0]);
	}
}

static void play_tasklet(void)
{
	play_rounds("lab_tasklet", &plain);
}

static void lab_tasklet_under_tick(struct tasklet_struct *tasklet)
{
	atom_suffer(&atoms[0], steal_by_untraced_tick, 5 * MS);
}

static void play_tasklet_under_tick(void)
{
	static DECLARE_TASKLET(victim, lab_tasklet_under_tick);

	play_rounds("lab_tasklet_under_tick", &victim);
}

static void play_raised_twice(void)
{
	begin();
	tasklet_hi_schedule(&plain);
	atoms[0].raise.before_ns = now_ns();
	spin(9 * MS);
	tasklet_hi_schedule(&nothing);
	gate_open(GATE_SOFTIRQS, &atoms[0], 1 * MS);
	atom_await(&atoms[0]);
	record("HI", &atoms[0]);
}

static void lab_again(struct tasklet_struct *tasklet)
{
	struct atom *atom = &atoms[nr_run++];

	atom_enter(atom);
	if (nr_run == 1) {
		atoms[1].raise.after_ns = now_ns();
		tasklet_hi_schedule(tasklet);
		atoms[1].raise.before_ns = now_ns();
	}
	atom_spin(atom, 3 * MS);
	atom_leave(atom);
}

static void play_raised_inside(void)
{
	static DECLARE_TASKLET(again, lab_again);

	begin();
	tasklet_hi_schedule(&again);
	gate_open(GATE_SOFTIRQS, &atoms[0], 1 * MS);
	atom_await(&atoms[1]);
	record_series("HI", atoms, 2);
}

static void lab_raise_late(struct tasklet_struct *tasklet)
{
	atoms[1].raise.after_ns = now_ns();
	tasklet_schedule(&nothing);
	atoms[1].raise.before_ns = now_ns();
	atoms[0].entry.after_ns = now_ns();
}

/*
 * HI raises TASKLET after the kernel has taken both from the pending mask. So TASKLET runs twice:
 * first for the old raise, when it does all the work, and then for the new one.
 */
static void play_raised_late(void)
{
	static DECLARE_TASKLET(late, lab_raise_late);

	begin();
	tasklet_schedule(&plain);
	tasklet_hi_schedule(&late);
	gate_open(GATE_SOFTIRQS, &atoms[0], 5 * MS);
	atom_await(&atoms[0]);
	while (local_softirq_pending() & BIT(TASKLET_SOFTIRQ))
		usleep_range(100, 200);
	atom_await(&atoms[0]);
	atoms[1].entry.before_ns = now_ns();
	atoms[1].exit.after_ns = atoms[0].exit.after_ns;
	record_series("TASKLET", atoms, 2);
}

static u64 thief_ns;

static void lab_thief(struct tasklet_struct *tasklet)
{
	atom_run(&atoms[0], thief_ns);
}

u64 steal_by_softirq(u64 ns)
{
	static DECLARE_TASKLET(thief, lab_thief);

	thief_ns = ns;
	begin();
	tasklet_schedule(&thief);
	gate_open(GATE_SOFTIRQS, &atoms[0], 0);
	atom_await(&atoms[0]);
	return atoms[0].exit.after_ns - atoms[0].entry.before_ns;
}

static int lab_poll(struct napi_struct *napi, int budget)
{
	atom_run(&atoms[nr_run++], 500 * US);
	if (nr_run < NR_POLLS)
		return budget;
	napi_complete_done(napi, LAST_PACKETS);
	return LAST_PACKETS;
}

static void play_napi(void)
{
	struct net_device *device = alloc_netdev(0, "lab0", NET_NAME_UNKNOWN, ether_setup);
	static struct napi_struct napi;

	memset(&napi, 0, sizeof(napi));
#if SINCE(6, 1)
	netif_napi_add(device, &napi, lab_poll);
#else
	netif_napi_add(device, &napi, lab_poll, NAPI_POLL_WEIGHT);
#endif
	napi_enable(&napi);
	begin();
	napi_schedule(&napi);
	gate_open(GATE_SOFTIRQS, &atoms[0], 0);
	atom_await(&atoms[NR_POLLS - 1]);
	record_series("lab0", atoms, NR_POLLS);
	napi_disable(&napi);
	netif_napi_del(&napi);
	free_netdev(device);
}

const struct scenario softirq_scenarios[] = {
	{ "tasklet", play_tasklet },
	{ "tasklet_under_tick", play_tasklet_under_tick },
	{ "raised_twice", play_raised_twice },
	{ "raised_inside", play_raised_inside },
	{ "raised_late", play_raised_late },
	{ "napi", play_napi },
	{},
};
