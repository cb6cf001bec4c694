// SPDX-License-Identifier: GPL-2.0
/* Timer callbacks. An hrtimer's raise is its hard expiry. */
#include <linux/clockchips.h>
#include <linux/hrtimer.h>
#include <linux/kprobes.h>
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

static void setup_hrtimer(struct hrtimer *timer, hrtimer_fn *function, clockid_t clock,
			  enum hrtimer_mode mode)
{
#if SINCE(6, 13)
	hrtimer_setup(timer, function, clock, mode);
#else
	hrtimer_init(timer, clock, mode);
	timer->function = function;
#endif
}

static void play_hrtimer_on(const char *name, hrtimer_fn *function, clockid_t clock,
			    enum hrtimer_mode mode, u64 slack_ns)
{
	static struct hrtimer timer;

	mode |= HRTIMER_MODE_ABS_PINNED;
	setup_hrtimer(&timer, function, clock, mode);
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

static enum hrtimer_restart lab_overdue(struct hrtimer *timer)
{
	atom_run(&atom, 1 * MS);
	return HRTIMER_NORESTART;
}

/* Each is armed for a time that is past, but during the trace. So its raise is its arming. */
static void play_overdue(void)
{
	static struct hrtimer timer;

	for (int i = 0; i < 2; i++) {
		enum hrtimer_mode mode =
			i ? HRTIMER_MODE_ABS_PINNED_SOFT : HRTIMER_MODE_ABS_PINNED_HARD;
		u64 expiry_ns = now_ns();

		setup_hrtimer(&timer, lab_overdue, CLOCK_MONOTONIC, mode);
		msleep(100);
		gate_close(GATE_INTERRUPTS, &atom);
		hrtimer_start(&timer, expiry_ns, mode);
		gate_open(GATE_INTERRUPTS, &atom, 4 * MS);
		atom_await(&atom);
		hrtimer_cancel(&timer);
		record("lab_overdue", &atom);
	}
}

static struct atom *hard_timer_atom;

static enum hrtimer_restart lab_hard_timer(struct hrtimer *timer)
{
	atom_run(hard_timer_atom, 0);
	return HRTIMER_NORESTART;
}

void hard_timer_start(struct atom *timer_atom, u64 expiry_ns)
{
	static struct hrtimer timer;

	hard_timer_atom = timer_atom;
	setup_hrtimer(&timer, lab_hard_timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	hrtimer_start(&timer, expiry_ns, HRTIMER_MODE_ABS_PINNED_HARD);
}

#define DAY_NS (24ULL * 3600 * NSEC_PER_SEC)

static struct hrtimer alarm_timer;
static struct atom alarm_atom;

static enum hrtimer_restart lab_alarm(struct hrtimer *timer)
{
	atom_run(&alarm_atom, 1 * MS);
	return HRTIMER_NORESTART;
}

static void play_arm_alarm(void)
{
	alarm_atom = (struct atom){};
	setup_hrtimer(&alarm_timer, lab_alarm, CLOCK_REALTIME, HRTIMER_MODE_ABS_HARD);
	hrtimer_start(&alarm_timer, ktime_get_real() + DAY_NS, HRTIMER_MODE_ABS_HARD);
}

static void step_wall_clock(s64 ns)
{
	struct timespec64 time = ktime_to_timespec64(ktime_get_real() + ns);

	BUG_ON(do_settimeofday64(&time));
}

/* With the wall clock a day on, the alarm was due at about the time when it was armed. */
static void play_skip_a_day(void)
{
	alarm_atom.raise.after_ns = now_ns();
	step_wall_clock(DAY_NS);
	atom_await(&alarm_atom);
	hrtimer_cancel(&alarm_timer);
	step_wall_clock(-DAY_NS);
	record("lab_alarm", &alarm_atom);
}

/* The kernel exports no way to this CPU's clock event device, but a kprobe can find the way. */
static struct clock_event_device **(*tick_get_device)(int cpu);

void timers_init(void)
{
	struct kprobe probe = { .symbol_name = "tick_get_device", .flags = KPROBE_FLAG_DISABLED };

	BUG_ON(register_kprobe(&probe));
	tick_get_device = (void *)probe.addr;
	unregister_kprobe(&probe);
}

static u64 untraced_ns;

static enum hrtimer_restart lab_untraced(struct hrtimer *timer)
{
	atom_run(&atom, untraced_ns);
	return HRTIMER_NORESTART;
}

/* Runs the clock event's handler with no tracepoint around it, as Hyper-V's timer vector does. */
u64 steal_by_untraced_tick(u64 ns)
{
	struct clock_event_device *device = *tick_get_device(here);
	static struct hrtimer timer;
	u64 expiry_ns;

	untraced_ns = ns;
	setup_hrtimer(&timer, lab_untraced, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	gate_close(GATE_INTERRUPTS, &atom);
	expiry_ns = now_ns() + 200 * US;
	hrtimer_start(&timer, expiry_ns, HRTIMER_MODE_ABS_PINNED_HARD);
	atom.raise = (struct instant){ expiry_ns, max(expiry_ns, now_ns()) };
	spin(300 * US);
	atom.entry.after_ns = now_ns();
	device->event_handler(device);
	atom.exit.before_ns = now_ns();
	local_irq_enable();
	BUG_ON(!atom.exit.after_ns);
	record("lab_untraced", &atom);
	return atom.exit.after_ns - atom.entry.before_ns;
}

#define NR_SOFT_EXPIRIES 20000
#define HARD_PAUSE_NS (40 * US)

static DECLARE_COMPLETION(storm_over);
static atomic_t soft_expiries;

/* Many timers that are all due at once keep the softirq busy with entries and exits. */
static enum hrtimer_restart lab_storm_soft(struct hrtimer *timer)
{
	if (atomic_inc_return(&soft_expiries) == NR_SOFT_EXPIRIES)
		complete(&storm_over);
	return HRTIMER_NORESTART;
}

static enum hrtimer_restart lab_storm_hard(struct hrtimer *timer)
{
	hrtimer_set_expires(timer, now_ns() + HARD_PAUSE_NS);
	return HRTIMER_RESTART;
}

/* A hard timer interrupts soft ones again and again, at any point of their hooks. */
static void play_timer_storm(void)
{
	static struct hrtimer soft[NR_SOFT_EXPIRIES], hard;
	u64 expiry_ns = now_ns() + 100 * MS;

	atomic_set(&soft_expiries, 0);
	for (int i = 0; i < NR_SOFT_EXPIRIES; i++) {
		setup_hrtimer(&soft[i], lab_storm_soft, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_SOFT);
		hrtimer_start(&soft[i], expiry_ns, HRTIMER_MODE_ABS_PINNED_SOFT);
	}
	setup_hrtimer(&hard, lab_storm_hard, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	hrtimer_start(&hard, expiry_ns, HRTIMER_MODE_ABS_PINNED_HARD);
	wait_for_completion(&storm_over);
	hrtimer_cancel(&hard);
	hrtimer_cancel(&soft[NR_SOFT_EXPIRIES - 1]);
}

const struct scenario timer_scenarios[] = {
	{ "timer", play_timer },
	{ "hard", play_hard },
	{ "soft", play_soft },
	{ "wall", play_wall },
	{ "early", play_early },
	{ "overdue", play_overdue },
	{ "arm_alarm", play_arm_alarm },
	{ "skip_a_day", play_skip_a_day },
	{ "timer_storm", play_timer_storm },
	{},
};
