// SPDX-License-Identifier: GPL-2.0
#include "model/work.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "util/base.h"

#define NR_TEXTS 8

struct entry {
	struct work work; /* first, so that a work is also its entry */
	size_t refs;
	unsigned int blamed; /* the BY_BLAME keys for which it has a value */
	/* The last answer of work_under(), which views ask for at each refresh. */
	const struct work *under;
	unsigned int under_by;
	UT_hash_handle hh;
	char key[];
};

static struct entry *entries;

static struct entry *entry_of(const struct work *work)
{
	return (struct entry *)work;
}

static void list_texts(struct work *work, const char **texts[NR_TEXTS])
{
	struct blame *blame = &work->blame;
	const char **list[NR_TEXTS] = {
		&work->name,	      &work->module,
		&work->queue,	      &work->parent.name,
		&blame->cgroup.path,  &blame->source_cgroup.path,
		&blame->source_stack, &blame->source.work.name,
	};

	memcpy(texts, list, sizeof(list));
}

static bool has_cgroup(const struct cgroup *cgroup)
{
	return cgroup->dev || cgroup->inode || cgroup->path;
}

static unsigned int keys_of(const struct blame *blame)
{
	return (task_is_known(&blame->task) ? BY_TASK : 0) |
	       (has_cgroup(&blame->cgroup) ? BY_CGROUP : 0) |
	       (task_is_known(&blame->source.task) || blame->source.work.name ? BY_SOURCE : 0) |
	       (has_cgroup(&blame->source_cgroup) ? BY_SOURCE_CGROUP : 0) |
	       (blame->source_stack ? BY_SOURCE_STACK : 0);
}

/* A new entry, whose key is the pattern spelled out and whose texts point into that key. */
static struct entry *spell(const struct work *pattern, size_t *key_size)
{
	const struct blame *blame = &pattern->blame;
	struct {
		int64_t numbers[12];
		char comms[2][COMM_LEN];
	} head = { .numbers = {
			   pattern->class,
			   pattern->number,
			   pattern->parent.name ? pattern->parent.class : 0,
			   pattern->other,
			   blame->other,
			   blame->task.pid,
			   (int64_t)blame->cgroup.dev,
			   (int64_t)blame->cgroup.inode,
			   blame->source.work.name ? blame->source.work.class : 0,
			   blame->source.task.pid,
			   (int64_t)blame->source_cgroup.dev,
			   (int64_t)blame->source_cgroup.inode,
		   } };
	struct work work = *pattern;
	const char **texts[NR_TEXTS];
	struct entry *entry;
	char *at;

	memcpy(head.comms[0], blame->task.comm, strnlen(blame->task.comm, COMM_LEN));
	memcpy(head.comms[1], blame->source.task.comm, strnlen(blame->source.task.comm, COMM_LEN));
	list_texts(&work, texts);
	*key_size = sizeof(head) + NR_TEXTS;
	for (int i = 0; i < NR_TEXTS; i++)
		*key_size += *texts[i] ? strlen(*texts[i]) + 1 : 0;

	entry = xcalloc(1, sizeof(*entry) + *key_size);
	at = mempcpy(entry->key, &head, sizeof(head));
	for (int i = 0; i < NR_TEXTS; i++) {
		const char *text = *texts[i];

		*at++ = text ? '+' : '-';
		if (text) {
			*texts[i] = at;
			at = stpcpy(at, text) + 1;
		}
	}
	entry->work = work;
	entry->blamed = keys_of(blame);
	return entry;
}

const struct work *work_intern(const struct work *pattern)
{
	size_t key_size;
	struct entry *fresh = spell(pattern, &key_size);
	struct entry *known;

	HASH_FIND(hh, entries, fresh->key, key_size, known);
	if (known) {
		free(fresh);
		return work_hold(&known->work);
	}
	HASH_ADD_KEYPTR(hh, entries, fresh->key, key_size, fresh);
	return work_hold(&fresh->work);
}

const struct work *work_hold(const struct work *work)
{
	entry_of(work)->refs++;
	return work;
}

void work_release(const struct work *work)
{
	struct entry *entry = entry_of(work);

	while (entry && !--entry->refs) {
		struct entry *under = entry->under == &entry->work ? NULL : entry_of(entry->under);

		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the table */
		HASH_DEL(entries, entry);
		free(entry);
		entry = under;
	}
}

static struct work pattern_under(const struct work *work, unsigned int by)
{
	const struct blame *from = &work->blame;
	struct work kept = *work;

	kept.blame = (struct blame){ .other = from->other && (by & BY_BLAME) };
	if (by & BY_TASK)
		kept.blame.task = from->task;
	if (by & BY_CGROUP)
		kept.blame.cgroup = from->cgroup;
	if (by & BY_SOURCE)
		kept.blame.source = from->source;
	if (by & BY_SOURCE_CGROUP)
		kept.blame.source_cgroup = from->source_cgroup;
	if (by & BY_SOURCE_STACK)
		kept.blame.source_stack = from->source_stack;
	if (by & BY_SUMS) {
		/* The parent stays, so that parts are never summed with whole works. */
		kept.name = kept.module = NULL;
		kept.number = NO_NUMBER;
		kept.other = false;
		kept.queue = by & BY_QUEUE ? work->queue : NULL;
	}
	return kept;
}

const struct work *work_under(const struct work *work, unsigned int by)
{
	struct entry *entry = entry_of(work);

	by &= ~BY_CPU;
	if (!(by & BY_SUMS) && !(entry->blamed & ~by) && !work->blame.other)
		return work_hold(work);
	if (!entry->under || entry->under_by != by) {
		struct work pattern = pattern_under(work, by);
		const struct work *under = work_intern(&pattern);

		if (entry->under != work)
			work_release(entry->under);
		if (under == work)
			entry->refs--; /* an entry must not keep itself alive */
		entry->under = under;
		entry->under_by = by;
	}
	return work_hold(entry->under);
}

const struct work *work_overflow(const struct work *work)
{
	bool split = entry_of(work)->blamed;
	struct work other = *work;

	other.blame = (struct blame){ .other = split || work->blame.other };
	if (!split || work->class == CLASS_SCHED) {
		other.other = true;
		other.name = OTHER_NAME;
		other.module = other.queue = NULL;
		other.number = NO_NUMBER;
	}
	return work_intern(&other);
}

bool work_is_part(const struct work *work)
{
	return work->parent.name;
}

bool work_is_overflow(const struct work *work)
{
	return work->other || work->blame.other;
}

bool work_is_named_other(const struct work *work)
{
	return work->name && !strcmp(work->name, OTHER_NAME);
}
