// SPDX-License-Identifier: GPL-2.0
#include "model/work.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "model/container.h"
#include "util/base.h"
#include "util/text.h"

/* An interned work. */
struct entry {
	struct work work; /* first, so that a pointer to the work is also one to its entry */
	size_t refs;
	unsigned int blamed; /* the BY_BLAME keys for which it has a value */
	/* The last result of work_under(), which saves top a lookup for each row and refresh. */
	const struct work *under;
	unsigned int under_by;
	UT_hash_handle hh;
	char key[]; /* the bytes of its identity, which the work's texts point into */
};

/* What makes two works the same, as two lists. No type of value has over 4 numbers or 1 text. */
struct identity {
	uint64_t numbers[8 + 4 * NR_BY_KEYS];
	size_t nr_numbers;
	const char **texts[8 + NR_BY_KEYS]; /* they point to the work's members */
	size_t nr_texts;
};

static struct entry *entries;

#define IN_WORK(path) offsetof(struct work, path), sizeof(((struct work *)0)->path)
#define BLAME_KEY(constant, name, member, type, flags, heading, title, help) \
	{ BY_##constant, name, #member, type, IN_WORK(blame.member), title },
#define SUM_KEY(constant, name, member) \
	{ BY_##constant, name, #member, VALUE_TEXT, IN_WORK(member), NULL },

/* clang-format off */
const struct by_key by_keys[NR_BY_KEYS] = {
	{ .bit = BY_CPU, .name = "cpu" },
	BLAME_KEYS(BLAME_KEY)
	{ .bit = BY_CLASS, .name = "class" },
	SUM_KEYS(SUM_KEY)
};
/* clang-format on */

const char *by_name(size_t index)
{
	return index < NR_BY_KEYS ? by_keys[index].name : NULL;
}

unsigned int by_find(const char *name)
{
	for_each_key(key, BY_ALL)
		if (text_same_word(name, key->name))
			return key->bit;
	return 0;
}

static struct entry *entry_of(const struct work *work)
{
	return (struct entry *)work;
}

const void *work_value(const struct work *work, const struct by_key *key)
{
	return (const char *)work + key->offset;
}

static void *value_in(struct work *work, const struct by_key *key)
{
	return (char *)work + key->offset;
}

static bool has_value(const struct work *work, const struct by_key *key)
{
	const void *value = work_value(work, key);
	const struct cgroup *cgroup = value;
	const struct source *source = value;

	switch (key->type) {
	case VALUE_NONE:
		break;
	case VALUE_TEXT:
	case VALUE_STACK:
		return *(const char *const *)value;
	case VALUE_TASK:
		return task_is_known(value);
	case VALUE_CGROUP:
		return cgroup->dev || cgroup->inode || cgroup->path;
	case VALUE_SOURCE:
		return source->work.name || task_is_known(&source->task);
	}
	return false;
}

static unsigned int blamed_keys(const struct work *work)
{
	unsigned int keys = 0;

	for_each_key(key, BY_BLAME)
		keys |= has_value(work, key) ? key->bit : 0;
	return keys;
}

static void add_number(struct identity *identity, uint64_t number)
{
	identity->numbers[identity->nr_numbers++] = number;
}

static void add_text(struct identity *identity, const char **text)
{
	identity->texts[identity->nr_texts++] = text;
}

static void add_task(struct identity *identity, const struct task *task)
{
	uint64_t comm[COMM_LEN / sizeof(uint64_t)] = { 0 };

	memcpy(comm, task->comm, strnlen(task->comm, COMM_LEN));
	add_number(identity, task->pid);
	for (size_t i = 0; i < ARRAY_SIZE(comm); i++)
		add_number(identity, comm[i]);
}

static void add_ref(struct identity *identity, struct work_ref *ref)
{
	add_number(identity, ref->name ? ref->class : 0);
	add_text(identity, &ref->name);
}

static void add_value(struct identity *identity, enum value_type type, void *value)
{
	struct cgroup *cgroup = value;
	struct source *source = value;

	switch (type) {
	case VALUE_NONE:
		break;
	case VALUE_TEXT:
	case VALUE_STACK:
		add_text(identity, value);
		break;
	case VALUE_TASK:
		add_task(identity, value);
		break;
	case VALUE_CGROUP:
		add_number(identity, cgroup->dev);
		add_number(identity, cgroup->inode);
		add_text(identity, &cgroup->path);
		break;
	case VALUE_SOURCE:
		add_ref(identity, &source->work);
		add_task(identity, &source->task);
		break;
	}
}

static void identify(struct identity *identity, struct work *work, unsigned int blamed)
{
	identity->nr_numbers = identity->nr_texts = 0;
	add_number(identity, blamed << 4 | work->has_many_classes << 3 | work->is_local << 2 |
				     work->other << 1 | work->blame.other);
	add_number(identity, work->class);
	add_number(identity, work->number);
	add_text(identity, &work->name);
	add_text(identity, &work->module);
	add_text(identity, &work->driver);
	add_ref(identity, &work->parent);
	for_each_key(key, blamed | BY_SUMS)
		add_value(identity, key->type, value_in(work, key));
}

static struct entry *new_entry(const struct work *pattern, size_t *key_size)
{
	unsigned int blamed = blamed_keys(pattern);
	struct work work = *pattern;
	struct identity identity;
	struct entry *entry;
	char *at;

	identify(&identity, &work, blamed);
	*key_size = identity.nr_numbers * sizeof(uint64_t) + identity.nr_texts;
	for (size_t i = 0; i < identity.nr_texts; i++)
		*key_size += *identity.texts[i] ? strlen(*identity.texts[i]) + 1 : 0;

	entry = xcalloc(1, sizeof(*entry) + *key_size);
	at = mempcpy(entry->key, identity.numbers, identity.nr_numbers * sizeof(uint64_t));
	for (size_t i = 0; i < identity.nr_texts; i++) {
		const char *text = *identity.texts[i];

		/* The mark keeps NULL apart from an empty text. */
		*at++ = text ? '+' : '-';
		if (text) {
			*identity.texts[i] = at;
			at = stpcpy(at, text) + 1;
		}
	}
	entry->work = work;
	entry->blamed = blamed;
	return entry;
}

const struct work *work_intern(const struct work *pattern)
{
	size_t key_size;
	struct entry *fresh = new_entry(pattern, &key_size);
	struct entry *known;

	HASH_FIND(hh, entries, fresh->key, key_size, known);
	if (known) {
		free(fresh);
		return work_hold(&known->work);
	}
	HASH_ADD_KEYPTR(hh, entries, fresh->key, key_size, fresh);
	container_hold(fresh->work.blame.cgroup.path);
	container_hold(fresh->work.blame.source_cgroup.path);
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
		container_release(entry->work.blame.cgroup.path);
		container_release(entry->work.blame.source_cgroup.path);
		free(entry);
		entry = under;
	}
}

/* The parent stays, so that parts are never summed with whole works. */
static struct work nameless(const struct work *work)
{
	return (struct work){ .class = work->class, .number = NO_NUMBER, .parent = work->parent };
}

static struct work pattern_under(const struct work *work, unsigned int by)
{
	bool is_summed = by & BY_SUMS & ~(work->device ? 0 : BY_DEVICE);
	struct work kept = is_summed ? nameless(work) : *work;

	if (by & BY_DEVICE)
		kept.driver = work->driver;
	kept.blame = (struct blame){ .other = work->blame.other && (by & BY_BLAME) };
	for_each_key(key, by)
		memcpy(value_in(&kept, key), work_value(work, key), key->size);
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

	/* Tasks come and go, so an overflow row for each of them would save no room. */
	if (!split || class_has(work->class, IS_TASK)) {
		other = nameless(work);
		other.name = OTHER_NAME;
		other.other = true;
	}
	other.blame = (struct blame){ .other = split || work->blame.other };
	return work_intern(&other);
}

static void forget_ids(enum value_type type, void *value)
{
	struct cgroup *cgroup = value;

	if (type == VALUE_TASK)
		((struct task *)value)->pid = 0;
	else if (type == VALUE_SOURCE)
		((struct source *)value)->task.pid = 0;
	else if (type == VALUE_CGROUP)
		cgroup->dev = cgroup->inode = 0;
}

const struct work *work_without_ids(const struct work *work)
{
	struct work pattern = *work;

	pattern.number = NO_NUMBER;
	pattern.module = pattern.driver = NULL;
	if (pattern.name)
		pattern.device = NULL;
	for_each_key(key, BY_BLAME)
		forget_ids(key->type, value_in(&pattern, key));
	return work_intern(&pattern);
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
