/* SPDX-License-Identifier: GPL-2.0 */
/* What every file needs: units, small macros, the clock, signals, allocation and messages. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>
#include <time.h>

#include "util/alloc.h"
#include "util/log.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define UNUSED __attribute__((unused))

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S 1000000000ULL

uint64_t clock_ns(clockid_t clock);

/* The signals that end a run, after its summary. */
sigset_t stop_signals(void);
