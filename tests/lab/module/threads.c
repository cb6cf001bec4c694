// SPDX-License-Identifier: GPL-2.0
/* Kernel threads: the real-time spinners, and a kthread_worker. */
#include "lab.h"

#define ROUNDS 5
#define STEP_NS (100 * US)

struct spinner {
	const char *name;
	int cpu;
	bool is_victim;
	struct task_struct *task;
	struct atom *job;
	u64 job_ns;
};

/*
 * They are made at the start and stay on their CPUs, since starting or moving one is an atom of it.
 * A module cannot choose a priority, so the tests raise those of lab_low and lab_high with chrt.
 */
static struct spinner spinners[NR_THREADS] = {
	[THREAD_SPINNER_0] = { "lab_spinner", 0 },
	[THREAD_SPINNER_1] = { "lab_spinner", 1 },
	[THREAD_LOW] = { "lab_low", 1 },
	[THREAD_HIGH] = { "lab_high", 1 },
	[THREAD_VICTIM] = { "lab_victim", 0, .is_victim = true },
};

static int run_spinner(void *data)
{
	struct spinner *spinner = data;

	for (;;) {
		struct atom *atom;

		set_current_state(TASK_IDLE);
		atom = xchg(&spinner->job, NULL);
		if (!atom) {
			schedule();
			continue;
		}
		__set_current_state(TASK_RUNNING);
		atom_enter(atom);
		if (spinner->is_victim)
			atom->stolen_ns = steal_by_irq(10 * MS) + steal_by_softirq(10 * MS);
		while (atom->own_ns < READ_ONCE(spinner->job_ns)) {
			atom_spin(atom, STEP_NS);
			/* As in user space, RCU and tasks of higher priority can still get on. */
			cond_resched();
		}
		atom_leave(atom);
	}
	return 0;
}

void thread_start(enum thread thread, struct atom *atom, u64 ns)
{
	struct spinner *spinner = &spinners[thread];

	/* A CPU that went offline has lost its tasks. */
	if (spinner->task->nr_cpus_allowed > 1)
		BUG_ON(set_cpus_allowed_ptr(spinner->task, cpumask_of(spinner->cpu)));
	spinner->job_ns = ns;
	smp_store_release(&spinner->job, atom);
	wake_up_process(spinner->task);
}

void thread_release(enum thread thread)
{
	WRITE_ONCE(spinners[thread].job_ns, 0);
}

void spinner_start(struct atom *atom, int cpu, u64 ns)
{
	thread_start(THREAD_SPINNER_0 + cpu, atom, ns);
}

void spinner_release(void)
{
	thread_release(THREAD_SPINNER_0 + THERE);
}

void threads_init(void)
{
	for (struct spinner *spinner = spinners; spinner < spinners + NR_THREADS; spinner++) {
		struct task_struct *task;

		if (!cpu_online(spinner->cpu))
			continue;
		task = kthread_run(run_spinner, spinner, "%s", spinner->name);
		BUG_ON(IS_ERR(task));
		while (task_state_to_char(task) != 'I')
			msleep(1);
		sched_set_fifo_low(task);
		BUG_ON(set_cpus_allowed_ptr(task, cpumask_of(spinner->cpu)));
		spinner->task = task;
	}
}

/* We get our CPU back only when the thread has gone to sleep. */
static void play_thread(enum thread thread)
{
	struct atom atom;

	for (int i = 0; i < ROUNDS; i++) {
		gate_close(GATE_THREADS, &atom);
		thread_start(thread, &atom, 4 * MS);
		gate_open(GATE_THREADS, &atom, 3 * MS);
		atom_await(&atom);
		record(spinners[thread].name, &atom);
	}
}

static void play_task(void)
{
	play_thread(THREAD_SPINNER_0 + here);
}

static void play_victim(void)
{
	thief_irq_request();
	play_thread(THREAD_VICTIM);
	thief_irq_free();
}

struct task_struct *worker_start(struct kthread_worker *worker)
{
	struct task_struct *task;

	kthread_init_worker(worker);
	task = kthread_create(kthread_worker_fn, worker, "lab_worker");
	BUG_ON(IS_ERR(task));
	kthread_bind(task, here);
	wake_up_process(task);
	return task;
}

static struct atom kthread_atom;

static void lab_kthread_work(struct kthread_work *work)
{
	atom_run(&kthread_atom, 2 * MS);
}

static void play_kthread(void)
{
	static struct kthread_worker worker;
	static struct kthread_work work;
	struct task_struct *task = worker_start(&worker);

	kthread_init_work(&work, lab_kthread_work);
	for (int i = 0; i < ROUNDS; i++) {
		gate_close(GATE_THREADS, &kthread_atom);
		kthread_queue_work(&worker, &work);
		gate_open(GATE_THREADS, &kthread_atom, 3 * MS);
		kthread_flush_worker(&worker);
		record("lab_kthread_work", &kthread_atom);
	}
	kthread_stop(task);
}

static void lab_long_kthread_work(struct kthread_work *work)
{
	atom_run(&kthread_atom, 100 * MS);
}

/* The answer lab_worker is the whole life of the thread, which is little more than its one item. */
static void play_busy_worker(void)
{
	static struct kthread_worker worker;
	static struct kthread_work work;
	struct atom life = { .entry.after_ns = now_ns() };
	struct task_struct *task = worker_start(&worker);

	kthread_atom = (struct atom){};
	kthread_init_work(&work, lab_long_kthread_work);
	kthread_queue_work(&worker, &work);
	kthread_flush_worker(&worker);
	kthread_stop(task);
	life.own_ns = kthread_atom.own_ns;
	record("lab_worker", &life);
}

const struct scenario thread_scenarios[] = {
	{ "task", play_task },
	{ "victim", play_victim },
	{ "busy_worker", play_busy_worker },
	{ "kthread", play_kthread },
	{},
};
