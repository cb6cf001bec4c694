// SPDX-License-Identifier: GPL-2.0
/* Work that outlasts the scenario which starts it, until "release". The busy kinds use CPU 1. */
#include "lab.h"

#define NR_BLOCKED 100
#define NR_STARVED 1000
#define NR_FLOODED 70000 /* more than kworkbpf will look for on one list */
#define NR_BLOCKED_KTHREAD_WORKS 10

static struct item item;
static struct atom holder;
static const char *name;
static bool released;
static DECLARE_COMPLETION(release);

static void (*endings[8])(void);
static int nr_endings;

static struct work_struct works[NR_FLOODED];
static struct workqueue_struct *ordered_queue;

void on_release(void (*ending)(void))
{
	BUG_ON(nr_endings == ARRAY_SIZE(endings));
	endings[nr_endings++] = ending;
}

static void play_release(void)
{
	spinner_release();
	WRITE_ONCE(released, true);
	complete_all(&release);
	while (nr_endings)
		endings[--nr_endings]();
	released = false;
	reinit_completion(&release);
}

noinline void lab_stuck_here(struct atom *atom)
{
	atom_enter(atom);
	wait_for_completion(&release);
	atom_leave(atom);
}

static void end_item(void)
{
	flush_work(&item.work);
	record(name, &item.atom);
}

static void start(const char *item_name, work_func_t function, struct workqueue_struct *queue,
		  int cpu)
{
	name = item_name;
	item_init(&item, function);
	item_queue(&item, queue, cpu);
	on_release(end_item);
}

static void queue_many(work_func_t function, int count, struct workqueue_struct *queue, int cpu)
{
	for (int i = 0; i < count; i++) {
		INIT_WORK(&works[i], function);
		queue_work_on(cpu, queue, &works[i]);
	}
}

static void lab_hang(struct work_struct *work)
{
	lab_stuck_here(&item.atom);
}

static void play_hang(void)
{
	start("lab_hang", lab_hang, lab_queue, here);
	atom_await_entry(&item.atom);
}

static void lab_blocked(struct work_struct *work)
{
}

static void end_ordered_queue(void)
{
	destroy_workqueue(ordered_queue);
}

static void hang_ordered_queue(int nr_blocked)
{
	ordered_queue = alloc_ordered_workqueue("lab_ordered", 0);
	on_release(end_ordered_queue);
	start("lab_hang", lab_hang, ordered_queue, WORK_CPU_UNBOUND);
	atom_await_entry(&item.atom);
	queue_many(lab_blocked, nr_blocked, ordered_queue, WORK_CPU_UNBOUND);
}

static void play_hang_ordered(void)
{
	hang_ordered_queue(NR_BLOCKED);
}

static void play_hang_flooded(void)
{
	hang_ordered_queue(NR_FLOODED);
}

static struct kthread_worker worker;
static struct task_struct *worker_task;
static struct atom kthread_atom;

static void lab_kthread_hang(struct kthread_work *work)
{
	lab_stuck_here(&kthread_atom);
}

static void lab_kthread_blocked(struct kthread_work *work)
{
}

static void end_worker(void)
{
	kthread_flush_worker(&worker);
	kthread_stop(worker_task);
	record("lab_kthread_hang", &kthread_atom);
}

static void play_hang_kthread(void)
{
	static struct kthread_work kthread_works[1 + NR_BLOCKED_KTHREAD_WORKS];

	kthread_atom = (struct atom){};
	worker_task = worker_start(&worker);
	on_release(end_worker);
	for (int i = 0; i < ARRAY_SIZE(kthread_works); i++) {
		kthread_init_work(&kthread_works[i], i ? lab_kthread_blocked : lab_kthread_hang);
		kthread_queue_work(&worker, &kthread_works[i]);
	}
	atom_await_entry(&kthread_atom);
}

static void lab_starved(struct work_struct *work)
{
	atom_run(&item.atom, 0);
}

static void play_starve(void)
{
	holder = (struct atom){};
	spinner_start(&holder, THERE, U64_MAX);
	atom_await_entry(&holder);
	start("lab_starved", lab_starved, lab_queue, THERE);
}

static void lab_starved_crowd(struct work_struct *work)
{
}

static void end_crowd(void)
{
	flush_workqueue(lab_queue);
}

/* Those past the queue's max_active are on a second list, which no worker leads to. */
static void play_starve_crowd(void)
{
	play_starve();
	queue_many(lab_starved_crowd, NR_STARVED, lab_queue, THERE);
	on_release(end_crowd);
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
	start("lab_churn", lab_churn, lab_queue, THERE);
	atom_await_entry(&item.atom);
}

/* Returns once the churning item has had 200 ms more of its CPU. */
static void play_watch_churn(void)
{
	u64 goal_ns = READ_ONCE(item.atom.own_ns) + 201 * MS;

	while (READ_ONCE(item.atom.own_ns) < goal_ns)
		msleep(10);
}

const struct scenario stuck_scenarios[] = {
	{ "hang", play_hang },
	{ "hang_ordered", play_hang_ordered },
	{ "hang_flooded", play_hang_flooded },
	{ "hang_kthread", play_hang_kthread },
	{ "starve", play_starve },
	{ "starve_crowd", play_starve_crowd },
	{ "churn", play_churn },
	{ "watch_churn", play_watch_churn },
	{ "release", play_release },
	{},
};
