// SPDX-License-Identifier: GPL-2.0
/* Waits whose holder is known: real-time threads in turn, and code that has interrupts off. */
#include "lab.h"

static struct item item;
static struct atom high, low, lowest;

static void lab_outranked(struct work_struct *work)
{
	atom_run(atom_of(work), 1 * MS);
}

static void lab_passed_over(struct work_struct *work)
{
	atom_run(atom_of(work), 1 * MS);
}

/* Queues the item on CPU 1, once lab_high has that CPU. */
static void queue_behind_high(work_func_t function)
{
	high = low = lowest = (struct atom){};
	thread_start(THREAD_HIGH, &high, U64_MAX);
	atom_await_entry(&high);
	item_init(&item, function);
	item_queue(&item, lab_queue, THERE);
}

/* Lets the thread have its CPU for this much longer, by the wall clock and for a few ticks. */
static void let_run(enum thread thread, struct atom *atom, unsigned int ms)
{
	u64 goal_ns;

	atom_await_entry(atom);
	goal_ns = READ_ONCE(atom->own_ns) + 3 * TICK_NSEC;
	sleep_at_least(ms);
	while (READ_ONCE(atom->own_ns) < goal_ns)
		msleep(1);
	thread_release(thread);
}

static void start_low(u64 ns)
{
	low.raise.after_ns = now_ns();
	thread_start(THREAD_LOW, &low, ns);
	low.raise.before_ns = now_ns();
}

/* lab_high holds the CPU for 100 ms. Then lab_low has it for 1 ms, just before the item. */
static void play_outranked(void)
{
	queue_behind_high(lab_outranked);
	start_low(1 * MS);
	let_run(THREAD_HIGH, &high, 100);
	flush_work(&item.work);
	atom_await(&low);
	low.entry.after_ns = high.exit.after_ns;
	item.atom.entry.after_ns = low.exit.after_ns;
	record("lab_low", &low);
	record("lab_outranked", &item.atom);
}

/* Three threads hold the CPU for 60 ms each, so none has most of the item's wait. */
static void play_passed_over(void)
{
	queue_behind_high(lab_passed_over);
	start_low(U64_MAX);
	spinner_start(&lowest, THERE, U64_MAX);
	let_run(THREAD_HIGH, &high, 60);
	let_run(THREAD_LOW, &low, 60);
	let_run(THREAD_SPINNER_1, &lowest, 60);
	flush_work(&item.work);
	atom_await(&lowest);
	item.atom.entry.after_ns = lowest.exit.after_ns;
	high.entry.after_ns = high.entry.before_ns;
	high.exit.before_ns = low.entry.before_ns;
	low.entry.after_ns = high.exit.after_ns;
	low.exit.before_ns = lowest.entry.before_ns;
	lowest.entry.after_ns = low.exit.after_ns;
	record("first_holder", &high);
	record("second_holder", &low);
	record("third_holder", &lowest);
	record("lab_passed_over", &item.atom);
}

/* lab_high preempts lab_low for 100 ms. The answer's run is that stay of lab_high. */
static void play_preempt_thread(void)
{
	high = low = (struct atom){};
	start_low(U64_MAX);
	atom_await_entry(&low);
	high.raise.after_ns = now_ns();
	thread_start(THREAD_HIGH, &high, U64_MAX);
	let_run(THREAD_HIGH, &high, 100);
	thread_release(THREAD_LOW);
	atom_await(&high);
	atom_await(&low);
	record("lab_high", &high);
}

static struct item first, second;

static void lab_first(struct work_struct *work)
{
	atom_run(atom_of(work), 20 * MS);
}

static void lab_second(struct work_struct *work)
{
	atom_enter(atom_of(work));
	sleep_at_least(30);
	atom_leave(atom_of(work));
}

static void lab_last(struct work_struct *work)
{
	atom_run(atom_of(work), 1 * MS);
}

/* On an ordered queue, an item waits for one that spins and then for one that sleeps. */
static void play_in_line(void)
{
	struct workqueue_struct *ordered = alloc_ordered_workqueue("lab_ordered", 0);

	item_init(&first, lab_first);
	item_init(&second, lab_second);
	item_init(&item, lab_last);
	/* None can start until all are queued, since the worker has no CPU. */
	lowest = (struct atom){};
	spinner_start(&lowest, THERE, U64_MAX);
	atom_await_entry(&lowest);
	preempt_disable();
	item_queue(&first, ordered, WORK_CPU_UNBOUND);
	item_queue(&second, ordered, WORK_CPU_UNBOUND);
	item_queue(&item, ordered, WORK_CPU_UNBOUND);
	first.atom.entry.after_ns = now_ns();
	preempt_enable();
	spinner_release();
	destroy_workqueue(ordered);
	atom_await(&lowest);
	first.atom.exit.before_ns = second.atom.entry.before_ns;
	second.atom.entry.after_ns = first.atom.exit.after_ns;
	second.atom.exit.before_ns = item.atom.entry.before_ns;
	item.atom.entry.after_ns = second.atom.exit.after_ns;
	record("lab_first", &first.atom);
	record("lab_second", &second.atom);
	record("lab_last", &item.atom);
}

static struct task_struct *worker;

static void lab_find_worker(struct work_struct *work)
{
	worker = current;
}

static void lab_moved(struct work_struct *work)
{
	atom_run(atom_of(work), 1 * MS);
}

/* A worker is woken on the CPU that lab_spinner holds, and after 50 ms is moved to this one. */
static void play_moved(void)
{
	/* Nothing else uses this pool, which wakes the worker that last went idle. */
	struct workqueue_struct *ordered = alloc_ordered_workqueue("lab_moving", WQ_HIGHPRI);
	static cpumask_t allowed;

	/* The first item makes the pool start a spare worker, which may go idle last. */
	for (int i = 0; i < 2; i++) {
		item_init(&item, lab_find_worker);
		item_queue(&item, ordered, WORK_CPU_UNBOUND);
		flush_work(&item.work);
		do
			msleep(50);
		while (task_state_to_char(worker) != 'I');
	}
	cpumask_copy(&allowed, worker->cpus_ptr);
	BUG_ON(set_cpus_allowed_ptr(worker, cpumask_of(THERE)));
	lowest = (struct atom){};
	spinner_start(&lowest, THERE, U64_MAX);
	atom_await_entry(&lowest);
	item_init(&item, lab_moved);
	item_queue(&item, ordered, WORK_CPU_UNBOUND);
	sleep_at_least(50);
	item.atom.entry.after_ns = now_ns();
	BUG_ON(set_cpus_allowed_ptr(worker, cpumask_of(here)));
	flush_work(&item.work);
	record("lab_moved", &item.atom);
	spinner_release();
	atom_await(&lowest);
	set_cpus_allowed_ptr(worker, &allowed);
	destroy_workqueue(ordered);
}

/* The answer is for the late timer interrupt: its raise is when it was due. */
static struct atom late;

static noinline void lab_interrupts_off(void)
{
	struct atom punctual = {};
	u64 start_ns = now_ns();

	/* An interrupt that was due before this one came has been served with it. */
	hard_timer_start(&punctual, start_ns);
	while (!smp_load_acquire(&punctual.exit.after_ns))
		barrier();
	local_irq_disable();
	late = (struct atom){ .raise = { start_ns, now_ns() + 1 * MS } };
	hard_timer_start(&late, late.raise.before_ns);
	spin(101 * MS);
	late.entry.after_ns = now_ns();
	local_irq_enable();
	/* An emulator may take the interrupt some instructions later. It must still be in here. */
	while (!smp_load_acquire(&late.exit.after_ns))
		barrier();
}

static void play_interrupts_off(void)
{
	lab_interrupts_off();
	record("late_for_task", &late);
}

static void lab_deaf_item(struct work_struct *work)
{
	lab_interrupts_off();
}

static void play_interrupts_off_item(void)
{
	item_init(&item, lab_deaf_item);
	item_queue(&item, lab_queue, here);
	flush_work(&item.work);
	record("late_for_item", &late);
}

const struct scenario holder_scenarios[] = {
	{ "outranked", play_outranked },
	{ "passed_over", play_passed_over },
	{ "preempt_thread", play_preempt_thread },
	{ "in_line", play_in_line },
	{ "moved", play_moved },
	{ "interrupts_off", play_interrupts_off },
	{ "interrupts_off_item", play_interrupts_off_item },
	{},
};
