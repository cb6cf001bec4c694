// SPDX-License-Identifier: GPL-2.0
/* Work items by the thousand. They go to the serial queue, and so run in order. */
#include <linux/slab.h>

#include "lab.h"

#define BATCH 1000
#define NR_PENDING 50000
#define NR_BATCHES 100

static struct work_struct works[NR_PENDING];
static struct atom atoms[NR_PENDING];
static int nr_run;

static void begin(int count)
{
	memset(atoms, 0, count * sizeof(*atoms));
	nr_run = 0;
}

static void queue_one(struct work_struct *work, int number)
{
	atoms[number].raise.after_ns = now_ns();
	queue_work_on(here, serial_queue, work);
	atoms[number].raise.before_ns = now_ns();
}

static void queue_range(work_func_t function, int first, int end)
{
	for (int i = first; i < end; i++) {
		INIT_WORK(&works[i], function);
		queue_one(&works[i], i);
	}
}

static void finish(const char *name, int count)
{
	drain_workqueue(serial_queue);
	BUG_ON(nr_run != count);
	record_series(name, atoms, count);
}

static void lab_tiny(struct work_struct *work)
{
	atom_run(&atoms[nr_run++], 900);
}

static void play_tiny(void)
{
	begin(BATCH);
	queue_range(lab_tiny, 0, BATCH);
	finish("lab_tiny", BATCH);
}

static void lab_requeue(struct work_struct *work)
{
	struct atom *atom = &atoms[nr_run++];

	atom_enter(atom);
	if (nr_run < BATCH)
		queue_one(work, nr_run);
	atom_spin(atom, 50 * US);
	atom_leave(atom);
}

static void play_requeue(void)
{
	begin(BATCH);
	queue_range(lab_requeue, 0, 1);
	finish("lab_requeue", BATCH);
}

static void lab_free(struct work_struct *work)
{
	struct atom *atom = &atoms[nr_run++];

	atom_enter(atom);
	memset(work, 0x6b, sizeof(*work));
	barrier_data(work);
	kfree(work);
	atom_spin(atom, 10 * US);
	atom_leave(atom);
}

static void play_free(void)
{
	begin(BATCH);
	for (int i = 0; i < BATCH; i++) {
		struct work_struct *work = kmalloc(sizeof(*work), GFP_KERNEL | __GFP_NOFAIL);

		INIT_WORK(work, lab_free);
		queue_one(work, i);
		/* So that addresses come round again. */
		if (i % 10 == 0)
			flush_workqueue(serial_queue);
	}
	finish("lab_free", BATCH);
}

static DECLARE_COMPLETION(all_queued);

static void lab_dam(struct work_struct *work)
{
	wait_for_completion(&all_queued);
}

static void lab_pending(struct work_struct *work)
{
	atom_run(&atoms[nr_run++], 0);
}

static void play_pending(void)
{
	static DECLARE_WORK(dam, lab_dam);

	begin(NR_PENDING);
	queue_work_on(here, serial_queue, &dam);
	queue_range(lab_pending, 0, NR_PENDING);
	atoms[0].entry.after_ns = now_ns();
	complete(&all_queued);
	finish("lab_pending", NR_PENDING);
}

static struct work_struct needle;

static void lab_haystack(struct work_struct *work)
{
	atom_run(&atoms[nr_run++], work == &needle ? 5 * MS : 0);
}

static noinline void lab_queue_needle(int number)
{
	INIT_WORK(&needle, lab_haystack);
	queue_one(&needle, number);
}

static void play_haystack(void)
{
	for (int batch = 0; batch < NR_BATCHES; batch++) {
		begin(BATCH);
		/* Keeps the worker from taking turns with us, which would blur its atoms' ends. */
		preempt_disable();
		queue_range(lab_haystack, 0, BATCH - 1);
		if (batch == NR_BATCHES / 2)
			lab_queue_needle(BATCH - 1);
		else
			queue_range(lab_haystack, BATCH - 1, BATCH);
		atoms[0].entry.after_ns = now_ns();
		preempt_enable();
		finish("lab_haystack", BATCH);
	}
}

static void play_many(void)
{
	for (int i = 0; i < NR_MANY; i++)
		queue_range(many_functions[i], i, i + 1);
	drain_workqueue(serial_queue);
}

const struct scenario crowd_scenarios[] = {
	{ "tiny", play_tiny },
	{ "requeue", play_requeue },
	{ "free", play_free },
	{ "pending", play_pending },
	{ "haystack", play_haystack },
	{ "many", play_many },
	{},
};
