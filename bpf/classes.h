/* SPDX-License-Identifier: GPL-2.0 */
/* The table of classes of kernel work, which the BPF programs and user space share. */
#pragma once

/* Traits of a class. Code outside a class's own file asks for a trait, never for a class. */
enum {
	HAS_DELAY = 1 << 0,	  /* something raises it, so it can wait */
	HAS_NUMBER = 1 << 1,	  /* an IRQ line, a vector or a thread id is part of its identity */
	IS_DEFAULT = 1 << 2,	  /* selected when the user names no class */
	CAN_BE_PART = 1 << 3,	  /* may be called by another work */
	INTERRUPTS = 1 << 4,	  /* takes time from other works, so it is always traced */
	OWNS_THREAD = 1 << 5,	  /* takes time from a task, so it is traced whenever tasks are */
	IS_TASK = 1 << 6,	  /* its works are tasks: they come and go, and are never stuck */
	IS_KERNEL_WORK = 1 << 7,  /* counts in the totals */
	SEEN_AFTERWARDS = 1 << 8, /* its only tracepoint fires when the atom has ended */
	HAS_OWN_THREADS = 1 << 9, /* runs in kernel threads of its own: see threads.h */
	FOLLOWS_SWITCHES = 1 << 10, /* has no tracepoints but the context switch: see switch.h */
	COUNTS_WAKEUPS = 1 << 11,   /* its atoms can be what an idle CPU wakes up for */
};

/* The traits that the classes of one family share. */
#define INTERRUPT_TRAITS (IS_KERNEL_WORK | INTERRUPTS)
#define CALLBACK_TRAITS (IS_KERNEL_WORK | CAN_BE_PART)
#define THREADED_TRAITS (IS_KERNEL_WORK | HAS_DELAY | OWNS_THREAD | HAS_OWN_THREADS)
#define TASK_TRAITS (IS_TASK | HAS_DELAY | HAS_NUMBER)

/* X(constant, name, traits, description). The name is also the prefix of its BPF programs. */
#define WORK_CLASSES(X)                                                                        \
	X(IRQ, irq, INTERRUPT_TRAITS | COUNTS_WAKEUPS | HAS_DELAY | HAS_NUMBER | IS_DEFAULT,   \
	  "interrupt handlers and system vectors")                                             \
	X(SOFTIRQ, softirq, INTERRUPT_TRAITS | HAS_DELAY | HAS_NUMBER | IS_DEFAULT,            \
	  "softirq vectors")                                                                   \
	X(WORKQUEUE, workqueue, THREADED_TRAITS | IS_DEFAULT | CAN_BE_PART, "workqueue items") \
	X(IRQ_THREAD, irq_thread, THREADED_TRAITS | HAS_NUMBER | FOLLOWS_SWITCHES,             \
	  "threaded interrupt handlers")                                                       \
	X(KTHREAD, kthread, THREADED_TRAITS, "kthread_work items")                             \
	X(THREAD, thread, TASK_TRAITS | IS_KERNEL_WORK | IS_DEFAULT, "other kernel threads")   \
	X(TIMER, timer, CALLBACK_TRAITS | COUNTS_WAKEUPS, "timer callbacks")                   \
	X(HRTIMER, hrtimer, CALLBACK_TRAITS | COUNTS_WAKEUPS | HAS_DELAY,                      \
	  "high-resolution timer callbacks")                                                   \
	X(TASKLET, tasklet, CALLBACK_TRAITS, "tasklet callbacks")                              \
	X(NAPI, napi, CALLBACK_TRAITS | SEEN_AFTERWARDS, "network device polls")               \
	X(IPI, ipi, CALLBACK_TRAITS | COUNTS_WAKEUPS | HAS_DELAY | OWNS_THREAD,                \
	  "cross-CPU function calls")                                                          \
	X(NMI, nmi, INTERRUPT_TRAITS | SEEN_AFTERWARDS, "non-maskable interrupt handlers")     \
	X(SCHED, sched, TASK_TRAITS, "tasks, less the kernel work on them")

#define CLASS_CONSTANT(constant, name, traits, description) CLASS_##constant,

enum work_class {
	WORK_CLASSES(CLASS_CONSTANT) NR_CLASSES
};

#define CLASS_BIT(class) (1U << (class))

/* Two more sums in each row, for the classes that have something of their own to count. */
enum {
	IRQ_UNHANDLED = 0,	 /* calls that returned IRQ_NONE */
	SOFTIRQ_THREADED_NS = 0, /* CPU time spent in ksoftirqd or ktimers */
	NAPI_PACKETS = 0,
	NAPI_FULL_POLLS = 1, /* polls that used their whole budget */
	IDLE_WAKEUPS = 1,    /* of every class with COUNTS_WAKEUPS */
	NR_EXTRAS = 2,
};
