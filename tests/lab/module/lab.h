/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel work of known count and length, timed by the code that makes it. */
#pragma once

#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/timekeeping.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#define US NSEC_PER_USEC
#define MS NSEC_PER_MSEC

/* Every kernel of the lab is a stock one, so its version tells what it has. */
#define SINCE(major, minor) (LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, 0))

#if SINCE(6, 18)
#define BOUND WQ_PERCPU
#else
#define BOUND 0
#endif

/* Two readings of the clock, between which a tracepoint must have fired. */
struct instant {
	u64 after_ns;
	u64 before_ns;
};

/* A stall of the emulator moves these apart, but cannot make them untrue. */
struct atom {
	struct instant raise;
	struct instant entry;
	struct instant exit;
	u64 own_ns;    /* it held the CPU for at least this long */
	u64 stolen_ns; /* and, between entry and exit, did not for at least this long */
};

/* Writing its name to /proc/lab plays it. Each file has a list, which ends with an empty one. */
struct scenario {
	const char *name;
	void (*play)(void);
};

extern const struct scenario item_scenarios[], crowd_scenarios[], stuck_scenarios[],
	thread_scenarios[], softirq_scenarios[], timer_scenarios[], edu_scenarios[],
	call_scenarios[], line_scenarios[], profile_scenarios[], holder_scenarios[];

/* The CPU to which a scenario is pinned, and another. */
extern int here;
#define THERE (!here)

/* Bound queues: the second runs one item at a time, even if that item sleeps. */
extern struct workqueue_struct *lab_queue, *serial_queue;

static inline u64 now_ns(void)
{
	return ktime_get_mono_fast_ns();
}

/* oracle.c */

/* Holds the CPU for this long, not counting the times when it is taken away. */
void spin(u64 ns);
/* Unlike msleep(), which counts ticks and so can be short after a stall of the emulator. */
void sleep_at_least(unsigned int ms);

void atom_enter(struct atom *atom);
void atom_spin(struct atom *atom, u64 ns);
void atom_leave(struct atom *atom);
/* The three in a row: the whole of a plain handler. */
void atom_run(struct atom *atom, u64 ns);

/* What keeps an atom from starting on this CPU. */
enum gate {
	GATE_THREADS,
	GATE_SOFTIRQS,
	GATE_INTERRUPTS,
};

/* Raise the atom between these two. It is kept waiting for delay_ns. */
void gate_close(enum gate gate, struct atom *atom);
void gate_open(enum gate gate, struct atom *atom, u64 delay_ns);

void atom_await_entry(const struct atom *atom);

/* Waits for the end of an atom that runs in an interrupt or softirq of this CPU. */
void atom_await(struct atom *atom);

/* These add atoms, which must be over, to the answer of this name. A series ran in order. */
void record(const char *name, struct atom *atom);
void record_series(const char *name, struct atom *atoms, int count);

void answers_show(struct seq_file *file);
void answers_clear(void);

/* items.c */

struct item {
	struct work_struct work;
	struct atom atom;
};

#define atom_of(work_struct) (&container_of(work_struct, struct item, work)->atom)

void item_init(struct item *item, work_func_t function);
void item_queue(struct item *item, struct workqueue_struct *queue, int cpu);

/* threads.c: real-time threads, each bound to a CPU. */
enum thread {
	THREAD_SPINNER_0, /* lab_spinner, at priority 1, on CPU 0 */
	THREAD_SPINNER_1, /* the same on CPU 1 */
	THREAD_LOW,	  /* lab_low, at 10, on CPU 1 */
	THREAD_HIGH,	  /* lab_high, at 50, on CPU 1 */
	THREAD_VICTIM,	  /* lab_victim, at 1, on CPU 0; an interrupt and a softirq land on it */
	NR_THREADS,
};

/* The thread holds its CPU until it has had this long, or is released. */
void thread_start(enum thread thread, struct atom *atom, u64 ns);
void thread_release(enum thread thread);
/* The same for the lab_spinner of a CPU. Only that of the other CPU can be released. */
void spinner_start(struct atom *atom, int cpu, u64 ns);
void spinner_release(void);
void threads_init(void);

/* A thread named lab_worker, on this CPU, that serves the worker until kthread_stop(). */
struct task_struct *worker_start(struct kthread_worker *worker);

/* stuck.c. The first is the whole of an atom that sleeps until the scenario "release". */
void lab_stuck_here(struct atom *atom);
/* "release" then calls these, the last one first. */
void on_release(void (*ending)(void));

/* These interrupt the caller, which must be on CPU 0, and give a time that they took from it. */
u64 steal_by_irq(u64 ns);
u64 steal_by_softirq(u64 ns);
u64 steal_by_nmi(u64 ns);
u64 steal_by_untraced_tick(u64 ns);

/* The whole of an atom from which one of those takes this long. */
void atom_suffer(struct atom *atom, u64 (*steal)(u64 ns), u64 ns);

/* edu.c. The thief's handler must be in place for steal_by_irq(). */
void edu_init(void);
void thief_irq_request(void);
void thief_irq_free(void);

/* timers.c */
void timers_init(void);
/* A hard hrtimer on this CPU, whose callback is the atom. There is only one at a time. */
void hard_timer_start(struct atom *atom, u64 expiry_ns);

/* many.c */
#define NR_MANY 5000
extern void (*const many_functions[NR_MANY])(struct work_struct *work);
