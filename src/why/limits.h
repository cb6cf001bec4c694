/* SPDX-License-Identifier: GPL-2.0 */
/* The thresholds of every finding. docs/why.md has the same table, and a test compares the two. */
#pragma once

#include "util/base.h"

#define PERCENT 0.01
#define PER_SECOND 1.0
#define MS ((double)NS_PER_MS)

/*
 * X(name, unit, limit for the whole machine, limit under -C, -p or --cgroup). A limit of 0 means
 * that the rule is off.
 */
#define WHY_LIMITS(X)                      \
	X(BUSY, PERCENT, 5, 3)             \
	X(BUSY_TICK, PERCENT, 15, 15)      \
	X(BUSY_CPU, PERCENT, 25, 10)       \
	X(BUSY_LEAST, MS, 30, 30)          \
	X(LONG_RUN, MS, 1, 1)              \
	X(LONG_RUNS, PERCENT, 3, 3)        \
	X(INTRUDER, PERCENT, 0, 0.5)       \
	X(INTRUDER_RATE, PER_SECOND, 0, 5) \
	X(STORM, PER_SECOND, 20000, 5000)  \
	X(CROWDED, PER_SECOND, 5000, 5000) \
	X(UNHANDLED, PER_SECOND, 100, 100) \
	X(SQUEEZED, PER_SECOND, 10, 10)    \
	X(SLEEPS, PERCENT, 50, 25)         \
	X(SLEEPS_LEAST, MS, 400, 400)      \
	X(STUCK, MS, 2000, 2000)           \
	X(STALLED, MS, 50, 5)              \
	X(LATE, MS, 50, 20)                \
	X(OFTEN_LATE, PERCENT, 5, 5)       \
	X(PAUSED, MS, 100, 50)             \
	X(STARVED, MS, 500, 500)           \
	X(STARVED_THREAD, MS, 2000, 2000)  \
	X(TASK_WAIT, MS, 0, 5)             \
	X(TASK_WAITS, PERCENT, 0, 10)      \
	X(STOLEN, PERCENT, 10, 5)

#define LIMIT_CONSTANT(name, ...) LIMIT_##name,

enum limit {
	WHY_LIMITS(LIMIT_CONSTANT) NR_LIMITS
};
