// SPDX-License-Identifier: GPL-2.0
/* Kernel threads: the real-time spinner, and a kthread_worker. */
#include "lab.h"

#define ROUNDS 5
#define STEP_NS (100 * US)

struct spinner {
	struct task_struct *task;
	struct atom *job;
	u64 job_ns;
};

/* One for each of the CPUs that scenarios use. Moving one between them would be an atom of it. */
static struct spinner spinners[2];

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
		while (atom->own_ns < READ_ONCE(spinner->job_ns)) {
			atom_spin(atom, STEP_NS);
			/* As in user space, RCU and tasks of higher priority can still get on. */
			cond_resched();
		}
		atom_leave(atom);
	}
	return 0;
}

void spinner_start(struct atom *atom, int cpu, u64 ns)
{
	struct spinner *spinner = &spinners[cpu];

	/* A CPU that went offline has lost its tasks. */
	if (spinner->task->nr_cpus_allowed > 1)
		BUG_ON(set_cpus_allowed_ptr(spinner->task, cpumask_of(cpu)));
	spinner->job_ns = ns;
	smp_store_release(&spinner->job, atom);
	wake_up_process(spinner->task);
}

void spinner_release(void)
{
	WRITE_ONCE(spinners[THERE].job_ns, 0);
}

void spinner_init(void)
{
	for (int cpu = 0; cpu < min(2U, num_online_cpus()); cpu++) {
		struct task_struct *task = kthread_run(run_spinner, &spinners[cpu], "lab_spinner");

		BUG_ON(IS_ERR(task));
		while (task_state_to_char(task) != 'I')
			msleep(1);
		sched_set_fifo_low(task);
		BUG_ON(set_cpus_allowed_ptr(task, cpumask_of(cpu)));
		spinners[cpu].task = task;
	}
}

/* We get our CPU back only when the spinner has gone to sleep. */
static void play_task(void)
{
	struct atom atom;

	for (int i = 0; i < ROUNDS; i++) {
		gate_close(GATE_THREADS, &atom);
		spinner_start(&atom, here, 4 * MS);
		gate_open(GATE_THREADS, &atom, 3 * MS);
		atom_await(&atom);
		record("lab_spinner", &atom);
	}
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

const struct scenario thread_scenarios[] = {
	{ "task", play_task },
	{ "kthread", play_kthread },
	{},
};
