/* SPDX-License-Identifier: GPL-2.0 */
/* The identity of a row, apart from its CPU. Works are interned: equal works are one pointer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/by_table.h"
#include "model/class.h"

/* The name that is shown for whatever did not fit: a work, a task, a cgroup or a stack. */
#define OTHER_NAME "(other)"

#define NO_NUMBER (-1)

#define COMM_LEN 16
#define TRACER_COMM "kworkbpf"

#define IDLE_NAME "idle"

/*
 * A process, or under --tasks tid a thread. Pid 0 is "idle", or all tasks of one name under --tasks
 * comm. A zeroed one is not known; a known one may have an empty comm.
 */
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

/* The path is NULL when there is none. A sum of cgroups has no inode. See also container.h. */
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

/* The values of the BLAME_KEYS. Those that were not asked for are zero. */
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
	const char *device; /* of an IRQ line: "nvme0", "eth0", or else its address on the bus */
	const char *driver;
	int number;		/* or NO_NUMBER */
	struct work_ref parent; /* set for a part */
	struct blame blame;
	bool is_local; /* a cross-CPU call that a CPU made to itself */
	/* it sums the rows that --top left out, so its class means nothing */
	bool has_many_classes;
	bool other; /* it sums the works that found no room. A real one may have OTHER_NAME too. */
};

/* One key of --by, made from its row in by_table.h. */
struct by_key {
	unsigned int bit;
	const char *name;   /* as it is typed: "source-cgroup" */
	const char *member; /* as programs read it: "source_cgroup" */
	enum value_type type;
	size_t offset, size; /* of the value in struct work */
	const char *title;
};

extern const struct by_key by_keys[NR_BY_KEYS];

/* The first key of a mask that comes after this one, which may be NULL; or NULL at the end. */
static inline const struct by_key *by_next(unsigned int mask, const struct by_key *key)
{
	if (key)
		mask &= ~(2 * key->bit - 1);
	return mask ? &by_keys[__builtin_ctz(mask)] : NULL;
}

#define for_each_key(key, mask) \
	for (const struct by_key *key = by_next(mask, NULL); (key); (key) = by_next(mask, key))

/* The name of the key 1 << index, or NULL past the last. */
const char *by_name(size_t index);

/* The bit of the key of this name, in any letter case, or 0. */
unsigned int by_find(const char *name);

/* Where in the work a key's value is. Its type is key->type. */
const void *work_value(const struct work *work, const struct by_key *key);

/* The interned work that equals this pattern, with a reference for the caller. */
const struct work *work_intern(const struct work *pattern);
const struct work *work_hold(const struct work *work);
void work_release(const struct work *work); /* NULL is allowed */

/* What is left of an interned work under these --by keys, with a reference for the caller. */
const struct work *work_under(const struct work *work, unsigned int by);

/* The row that takes this one's atoms when there is no room: see interval_trim(). */
const struct work *work_overflow(const struct work *work);

/*
 * The same work less what differs between boots and kernels: its number, module and device, pids
 * and inodes. It comes with a reference for the caller.
 */
const struct work *work_without_ids(const struct work *work);

/* Parts are inside their parent's time, and so are left out of totals. */
bool work_is_part(const struct work *work);
bool work_is_overflow(const struct work *work);

/* Whether its name is OTHER_NAME, be it an overflow row or a real task, device or handler. */
bool work_is_named_other(const struct work *work);
