/* SPDX-License-Identifier: GPL-2.0 */
/* The identity of a row, apart from its CPU. Works are interned: equal works are one pointer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/class.h"

/* The name of whatever did not fit: a work, a task, a cgroup or a stack. */
#define OTHER_NAME "(other)"

#define NO_NUMBER (-1)

/* The keys of --by. The first six split rows, and the last two sum them. */
enum {
	BY_CPU = 1 << 0,
	BY_TASK = 1 << 1,
	BY_CGROUP = 1 << 2,
	BY_SOURCE = 1 << 3,
	BY_SOURCE_CGROUP = 1 << 4,
	BY_SOURCE_STACK = 1 << 5,
	BY_CLASS = 1 << 6,
	BY_QUEUE = 1 << 7,
};

/* The splits that the kernel makes, and only when asked. */
#define BY_BLAME (BY_TASK | BY_CGROUP | BY_SOURCE | BY_SOURCE_CGROUP | BY_SOURCE_STACK)

/* Those that need the raise; and those that sum works, which then have no names. */
#define BY_SOURCES (BY_SOURCE | BY_SOURCE_CGROUP | BY_SOURCE_STACK)
#define BY_SUMS (BY_CLASS | BY_QUEUE)

#define COMM_LEN 16

/* A process. Pid 0 is "idle". A zeroed one is not known; a known one may have an empty comm. */
struct task {
	int pid;
	char comm[COMM_LEN];
};

static inline bool task_is_known(const struct task *task)
{
	return task->pid || task->comm[0];
}

/* Another work, by name. The name is NULL when there is none. */
struct work_ref {
	enum work_class class;
	const char *name;
};

/* The path is NULL when there is none. */
struct cgroup {
	uint64_t dev;
	uint64_t inode;
	const char *path;
};

/* Who raised a work: other kernel work if work.name is set, else a task, else nobody known. */
struct source {
	struct work_ref work;
	struct task task;
};

/* The keys of the BY_BLAME splits. Those not asked for are zero. */
struct blame {
	bool other; /* there was no room to tell these atoms apart: every key reads OTHER_NAME */
	struct task task;
	struct cgroup cgroup;
	struct source source;
	struct cgroup source_cgroup;
	const char *source_stack; /* function names, innermost first, a newline after each */
};

struct work {
	enum work_class class;
	const char *name; /* NULL only when summed by class or queue */
	const char *module;
	const char *queue;
	int number;		/* or NO_NUMBER */
	struct work_ref parent; /* set for a part */
	struct blame blame;
	bool other; /* it sums the works that found no room. A real one may have OTHER_NAME too. */
};

/* The interned work that equals this pattern, with a reference for the caller. */
const struct work *work_intern(const struct work *pattern);
const struct work *work_hold(const struct work *work);
void work_release(const struct work *work); /* NULL is allowed */

/* What is left of an interned work under these --by keys, with a reference for the caller. */
const struct work *work_under(const struct work *work, unsigned int by);

/* The row that takes this one's atoms when there is no room: see interval_trim(). */
const struct work *work_overflow(const struct work *work);

/* Parts are inside their parent's time, and so are left out of totals. */
bool work_is_part(const struct work *work);
bool work_is_overflow(const struct work *work);

/* Whether its name is OTHER_NAME, be it an overflow row or a real task, device or handler. */
bool work_is_named_other(const struct work *work);
