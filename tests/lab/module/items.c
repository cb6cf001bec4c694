// SPDX-License-Identifier: GPL-2.0
/* Work items, one at a time, and all that can happen to one. */
#include "lab.h"

#define ROUNDS 5

static struct item item, second;
static struct task_struct *sleeper;
static DECLARE_COMPLETION(wake_call);

void item_init(struct item *item, work_func_t function)
{
	*item = (struct item){};
	INIT_WORK(&item->work, function);
}

void item_queue(struct item *item, struct workqueue_struct *queue, int cpu)
{
	item->atom.raise.after_ns = now_ns();
	queue_work_on(cpu, queue, &item->work);
	item->atom.raise.before_ns = now_ns();
}

static void start_item(work_func_t function, struct workqueue_struct *queue, enum gate gate)
{
	item_init(&item, function);
	gate_close(gate, &item.atom);
	queue_work_on(here, queue, &item.work);
	gate_open(gate, &item.atom, 3 * MS);
}

static void finish_item(const char *name, struct item *item)
{
	flush_work(&item->work);
	record(name, &item->atom);
}

static void play_item(const char *name, work_func_t function)
{
	thief_irq_request();
	for (int i = 0; i < ROUNDS; i++) {
		start_item(function, lab_queue, GATE_THREADS);
		finish_item(name, &item);
	}
	thief_irq_free();
}

static void lab_spin(struct work_struct *work)
{
	atom_run(atom_of(work), 2 * MS);
}

static void play_spin(void)
{
	play_item("lab_spin", lab_spin);
}

static void sleep_until_called(struct atom *atom)
{
	atom_enter(atom);
	WRITE_ONCE(sleeper, current);
	wait_for_completion(&wake_call);
	atom_leave(atom);
}

/* The sleeper shares our CPU, so it is off it from when we see it asleep until we wake it. */
static void let_sleep(unsigned int ms)
{
	u64 asleep_ns;

	while (!READ_ONCE(sleeper) || task_state_to_char(sleeper) != 'D')
		usleep_range(100, 200);
	sleeper = NULL;
	asleep_ns = now_ns();
	sleep_at_least(ms);
	item.atom.stolen_ns = now_ns() - asleep_ns;
	complete(&wake_call);
}

static void play_sleeper(const char *name, work_func_t function, unsigned int ms)
{
	start_item(function, lab_queue, GATE_THREADS);
	let_sleep(ms);
	finish_item(name, &item);
}

static void lab_sleep(struct work_struct *work)
{
	sleep_until_called(atom_of(work));
}

static void play_sleep(void)
{
	play_sleeper("lab_sleep", lab_sleep, 50);
}

static void lab_long(struct work_struct *work)
{
	sleep_until_called(atom_of(work));
}

static void play_long(void)
{
	play_sleeper("lab_long", lab_long, 3000);
}

static void lab_behind(struct work_struct *work)
{
	atom_run(atom_of(work), 1 * MS);
}

static void lab_ahead(struct work_struct *work)
{
	sleep_until_called(atom_of(work));
}

static void play_max_active(void)
{
	start_item(lab_ahead, serial_queue, GATE_THREADS);
	item_init(&second, lab_behind);
	item_queue(&second, serial_queue, here);
	let_sleep(30);
	flush_workqueue(serial_queue);
	second.atom.entry.after_ns = item.atom.exit.after_ns;
	record("lab_behind", &second.atom);
}

static u64 steal_by_spinner(u64 ns)
{
	struct atom thief = {};

	spinner_start(&thief, here, ns);
	while (!smp_load_acquire(&thief.exit.after_ns))
		cond_resched();
	return thief.exit.after_ns - thief.entry.before_ns;
}

#define VICTIM(name, steal)                                \
	static void lab_##name(struct work_struct *work)   \
	{                                                  \
		atom_suffer(atom_of(work), steal, 5 * MS); \
	}                                                  \
	static void play_##name(void)                      \
	{                                                  \
		play_item("lab_" #name, lab_##name);       \
	}

VICTIM(preempted, steal_by_spinner)
VICTIM(under_irq, steal_by_irq)
VICTIM(under_softirq, steal_by_softirq)
VICTIM(under_tick, steal_by_untraced_tick)
#ifdef CONFIG_X86
VICTIM(under_nmi, steal_by_nmi)

/* For long enough that the collector is sure to take a reading meanwhile. */
static void lab_long_nmi(struct work_struct *work)
{
	atom_suffer(atom_of(work), steal_by_nmi, 400 * MS);
}

static void play_long_nmi(void)
{
	start_item(lab_long_nmi, lab_queue, GATE_THREADS);
	finish_item("lab_long_nmi", &item);
}
#endif

static void lab_migrate(struct work_struct *work)
{
	static cpumask_t allowed;
	struct atom *atom = atom_of(work);

	atom_enter(atom);
	cpumask_copy(&allowed, current->cpus_ptr);
	for (int cpu = 0; cpu < 2; cpu++) {
		BUG_ON(set_cpus_allowed_ptr(current, cpumask_of(cpu)));
		atom_spin(atom, 4 * MS);
	}
	set_cpus_allowed_ptr(current, &allowed);
	atom_leave(atom);
}

static void play_migrate(void)
{
	struct workqueue_struct *unbound = alloc_workqueue("lab_unbound", WQ_UNBOUND, 0);

	item_init(&item, lab_migrate);
	item_queue(&item, unbound, WORK_CPU_UNBOUND);
	finish_item("lab_migrate", &item);
	destroy_workqueue(unbound);
}

static bool player_spins;

static void lab_comes_back(struct work_struct *work)
{
	atom_enter(&item.atom);
	while (!READ_ONCE(player_spins))
		usleep_range(1000, 1100);
	for (int i = 0; i < 10; i++) {
		/* Every other run follows a kernel thread that has just gone to sleep. */
		if (i % 2)
			synchronize_rcu();
		else
			usleep_range(2000, 2100);
		atom_spin(&item.atom, 2 * MS);
	}
	atom_leave(&item.atom);
}

/* The item enters while the player sleeps. It then takes the CPU from the player ten times. */
static void play_comes_back(void)
{
	static DECLARE_DELAYED_WORK(comes_back, lab_comes_back);

	player_spins = false;
	item.atom = (struct atom){ .raise.after_ns = now_ns() };
	item.atom.entry.after_ns = item.atom.raise.after_ns;
	queue_delayed_work_on(here, system_highpri_wq, &comes_back, 2);
	while (!READ_ONCE(item.atom.entry.before_ns))
		msleep(50);
	WRITE_ONCE(player_spins, true);
	while (!smp_load_acquire(&item.atom.exit.after_ns))
		cond_resched();
	flush_delayed_work(&comes_back);
	item.atom.raise.before_ns = item.atom.entry.before_ns;
	record("lab_comes_back", &item.atom);
}

static void lab_cancelled(struct work_struct *work)
{
	atom_run(&item.atom, 1 * MS);
}

static void lab_abandoned(struct work_struct *work)
{
	BUG();
}

/* Of the ways to cancel, only that of a delayed work is there for a caller that cannot sleep. */
static void queue_and_cancel(struct delayed_work *work)
{
	preempt_disable();
	queue_delayed_work_on(here, lab_queue, work, 0);
	BUG_ON(!cancel_delayed_work(work));
	preempt_enable();
}

static void play_cancel(void)
{
	static DECLARE_DELAYED_WORK(cancelled, lab_cancelled);
	static DECLARE_DELAYED_WORK(abandoned, lab_abandoned);

	queue_and_cancel(&abandoned);
	queue_and_cancel(&cancelled);
	msleep(200);
	gate_close(GATE_THREADS, &item.atom);
	queue_delayed_work_on(here, lab_queue, &cancelled, 0);
	gate_open(GATE_THREADS, &item.atom, 1 * MS);
	flush_delayed_work(&cancelled);
	record("lab_cancelled", &item.atom);
}

static void lab_delayed(struct work_struct *work)
{
	atom_run(&item.atom, 1 * MS);
}

/* Its timer, which is what queues it, cannot fire until the gate opens. */
static void play_delayed(void)
{
	static DECLARE_DELAYED_WORK(delayed, lab_delayed);

	gate_close(GATE_SOFTIRQS, &item.atom);
	queue_delayed_work_on(here, lab_queue, &delayed, 1);
	gate_open(GATE_SOFTIRQS, &item.atom, 30 * MS);
	atom_await(&item.atom);
	flush_delayed_work(&delayed);
	item.atom.raise = item.atom.entry;
	record("lab_delayed", &item.atom);
}

#if SINCE(6, 9)
static void lab_bh(struct work_struct *work)
{
	atom_run(atom_of(work), 2 * MS);
}

static void play_bh(void)
{
	struct workqueue_struct *queue = alloc_workqueue("lab_bh", WQ_BH | BOUND, 0);

	for (int i = 0; i < ROUNDS; i++) {
		start_item(lab_bh, queue, GATE_SOFTIRQS);
		finish_item("lab_bh", &item);
	}
	destroy_workqueue(queue);
}
#endif

static void lab_held_up(struct work_struct *work)
{
	atom_run(atom_of(work), 1 * MS);
}

static void play_held_up(void)
{
	struct atom holder = {};

	spinner_start(&holder, THERE, U64_MAX);
	atom_await_entry(&holder);
	item_init(&item, lab_held_up);
	item_queue(&item, lab_queue, THERE);
	sleep_at_least(100);
	spinner_release();
	flush_work(&item.work);
	item.atom.entry.after_ns = holder.exit.after_ns;
	record("lab_held_up", &item.atom);
}

#ifdef CONFIG_ARM64
/* Two million instructions, and a handler that runs many more in the middle of them. */
static void lab_counted(struct work_struct *work)
{
	struct atom *atom = atom_of(work);

	atom_enter(atom);
	for (int half = 0; half < 2; half++) {
		unsigned long left = 500000;

		asm volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(left) : : "cc");
		if (!half)
			atom->stolen_ns = steal_by_irq(20 * MS);
	}
	atom_leave(atom);
}

static void play_counted(void)
{
	play_item("lab_counted", lab_counted);
}
#endif

const struct scenario item_scenarios[] = {
	{ "spin", play_spin },
	{ "sleep", play_sleep },
	{ "long", play_long },
	{ "max_active", play_max_active },
	{ "preempted", play_preempted },
	{ "under_irq", play_under_irq },
	{ "under_softirq", play_under_softirq },
	{ "under_tick", play_under_tick },
	{ "migrate", play_migrate },
	{ "comes_back", play_comes_back },
	{ "cancel", play_cancel },
	{ "delayed", play_delayed },
	{ "held_up", play_held_up },
#ifdef CONFIG_X86
	{ "under_nmi", play_under_nmi },
	{ "long_nmi", play_long_nmi },
#endif
#if SINCE(6, 9)
	{ "bh", play_bh },
#endif
#ifdef CONFIG_ARM64
	{ "counted", play_counted },
#endif
	{},
};
