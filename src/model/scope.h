/* SPDX-License-Identifier: GPL-2.0 */
/* The scope of a report: every option that changes which rows it has, or what they mean. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/atom.h"
#include "model/cpus.h"

/* The room without --max-rows. */
#define DEFAULT_ROWS 2000U
#define DEFAULT_ROWS_PER_CPU 64U

/* What may be asked for: of --max-rows, and of -p. */
#define MIN_ROWS 1
#define MAX_ROWS 1000000
#define MAX_PIDS 4096

/* A list of strings that owns them. */
struct texts {
	char **items;
	size_t count;
};

#define EVENT_NAME_LEN 48
#define DEFAULT_EVENT "cpu-clock"
#define AT_THE_TICK "tick" /* in place of an event, where perf events are not allowed */

/* It is prime, so that it does not keep step with the tick or other periodic work. */
#define DEFAULT_RATE_HZ 499
#define MAX_RATE_HZ 20000

/* How the rows' profiles were gathered. */
struct sampling {
	bool on;
	char event[EVENT_NAME_LEN]; /* -e, or AT_THE_TICK; empty if it is not known */
	uint64_t rate_hz;	    /* --rate; 0 at the tick */
	bool only_slow;		    /* --slower: they leave out the atoms that were not slow */
	struct thresholds slower;
};

/* --tasks: what one task is. */
enum task_unit {
	TASKS_DEFAULT, /* a process for --by, and a thread for sched */
	TASKS_COMM,    /* all that have one name. Their pid reads 0. */
	TASKS_PID,
	TASKS_TID,
	NR_TASK_UNITS,
};

/* The name of the unit TASKS_COMM + index, or NULL past the last. */
const char *task_unit_name(size_t index);

#define MAX_CGROUP_LEVELS 100

struct scope {
	unsigned int classes; /* CLASS_BIT() */
	unsigned int by;      /* BY_* */
	bool delay;	      /* false under --no-delay */
	struct cpu_set cpus;  /* -C; empty for all */
	struct texts names;   /* -n */
	int *pids;	      /* -p */
	size_t nr_pids;
	char *cgroup;	       /* --cgroup */
	struct texts counters; /* --counters, in the order of row.counters */
	struct sampling sampling;
	enum task_unit tasks;
	unsigned int cgroup_depth; /* 0: no limit */
};

void texts_add(struct texts *texts, const char *text);
bool texts_has(const struct texts *texts, const char *text);
void texts_free(struct texts *texts);

/* Whether -C lets this CPU through. A sum of CPUs always passes. */
bool scope_has_cpu(const struct scope *scope, int cpu);

/* Replaces *to, which is a scope or zeroed, with a copy of *from. */
void scope_copy(struct scope *to, const struct scope *from);
void scope_free(struct scope *scope);
