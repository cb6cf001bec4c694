/* SPDX-License-Identifier: GPL-2.0 */
/* The classes of kernel work, on which both sides must agree. */
#pragma once

/* Traits of a class. */
#define HAS_DELAY (1U << 0)   /* something raises it, so it can wait */
#define HAS_NUMBER (1U << 1)  /* an IRQ line, a vector or a thread id is part of its identity */
#define IS_DEFAULT (1U << 2)  /* selected when the user names no class */
#define CAN_BE_PART (1U << 3) /* may be called by another work */
#define INTERRUPTS (1U << 4)  /* takes time from other works, so is traced even when not shown */
#define OWNS_THREAD (1U << 5) /* takes time from a task, so is traced whenever tasks are */

/* X(constant, name, traits, description). The name is also the prefix of its BPF programs. */
#define WORK_CLASSES(X)                                                                            \
	X(IRQ, irq, HAS_NUMBER | IS_DEFAULT | INTERRUPTS, "interrupt handlers and system vectors") \
	X(SOFTIRQ, softirq, HAS_DELAY | HAS_NUMBER | IS_DEFAULT | INTERRUPTS, "softirq vectors")   \
	X(WORKQUEUE, workqueue, HAS_DELAY | IS_DEFAULT | CAN_BE_PART | OWNS_THREAD,                \
	  "workqueue items")                                                                       \
	X(IRQ_THREAD, irq_thread, HAS_DELAY | HAS_NUMBER | OWNS_THREAD,                            \
	  "threaded interrupt handlers")                                                           \
	X(KTHREAD, kthread, HAS_DELAY | OWNS_THREAD, "kthread_work items")                         \
	X(TIMER, timer, CAN_BE_PART, "timer callbacks")                                            \
	X(HRTIMER, hrtimer, HAS_DELAY | CAN_BE_PART, "high-resolution timer callbacks")            \
	X(TASKLET, tasklet, CAN_BE_PART, "tasklet callbacks")                                      \
	X(NAPI, napi, CAN_BE_PART, "network device polls")                                         \
	X(IPI, ipi, HAS_DELAY | CAN_BE_PART | OWNS_THREAD, "cross-CPU function calls")             \
	X(NMI, nmi, INTERRUPTS, "non-maskable interrupt handlers")                                 \
	X(SCHED, sched, HAS_DELAY | HAS_NUMBER, "tasks, less the kernel work on them")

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
	NR_EXTRAS = 2,
};
