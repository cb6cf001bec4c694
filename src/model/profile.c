// SPDX-License-Identifier: GPL-2.0
#include "model/profile.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "util/base.h"

/* Holders come and go, so a figure that outgrows this sums its smaller half as OTHER_NAME. */
#define MAX_ENTRIES 16384

/* The part of an entry's identity that has a fixed size. It has no padding. */
struct key_head {
	int holder_class; /* plus one; 0 if the holder is not a work */
	int has_stack;
	struct task task;
};

struct profile_node {
	struct profile_entry entry; /* first, so that a pointer to it is also one to its node */
	UT_hash_handle hh;
	char key[]; /* a key_head, and then the two texts that the entry points to */
};

const char *profile_figure_name(size_t figure)
{
	static const char *const names[NR_PROFILE_FIGURES] = { "cpu", "sleep", "delay" };

	return figure < NR_PROFILE_FIGURES ? names[figure] : NULL;
}

static struct profile_node *new_node(const struct profile_entry *entry, size_t *key_size)
{
	const struct source *holder = &entry->holder;
	const char *name = holder->work.name ?: "", *stack = entry->stack ?: "";
	struct key_head head = { .has_stack = !!entry->stack, .task.pid = holder->task.pid };
	struct profile_node *node;
	char *name_copy, *stack_copy;

	head.holder_class = holder->work.name ? (int)holder->work.class + 1 : 0;
	memcpy(head.task.comm, holder->task.comm, strnlen(holder->task.comm, COMM_LEN));
	*key_size = sizeof(head) + strlen(name) + 1 + strlen(stack) + 1;
	node = xcalloc(1, sizeof(*node) + *key_size);
	name_copy = mempcpy(node->key, &head, sizeof(head));
	stack_copy = stpcpy(name_copy, name) + 1;
	stpcpy(stack_copy, stack);

	node->entry = *entry;
	node->entry.holder.work.name = holder->work.name ? name_copy : NULL;
	node->entry.stack = entry->stack ? stack_copy : NULL;
	return node;
}

static void add_amounts(struct profile_entry *sum, const struct profile_entry *more)
{
	sum->ns += more->ns;
	sum->samples += more->samples;
	sum->count += more->count;
}

static void add_entry(struct profile_node **nodes, const struct profile_entry *entry)
{
	size_t key_size;
	struct profile_node *fresh = new_node(entry, &key_size), *known;

	HASH_FIND(hh, *nodes, fresh->key, key_size, known);
	if (known) {
		add_amounts(&known->entry, entry);
		free(fresh);
	} else {
		HASH_ADD_KEYPTR(hh, *nodes, fresh->key, key_size, fresh);
	}
}

static void remove_node(struct profile_node **nodes, struct profile_node *node)
{
	/* NOLINTNEXTLINE(clang-analyzer-*): it is in the table */
	HASH_DEL(*nodes, node);
	free(node);
}

/* The largest first. Equal ones go by their keys, so that the order never depends on chance. */
static int compare_nodes(const struct profile_node *a, const struct profile_node *b)
{
	return COMPARE(b->entry.ns, a->entry.ns)
		       ?: memcmp(a->key, b->key, MIN(a->hh.keylen, b->hh.keylen));
}

static void sum_smaller_half(struct profile_node **nodes)
{
	struct profile_entry other = { .stack = OTHER_NAME "\n" };
	struct profile_node *node, *next;
	size_t rank = 0;

	HASH_SORT(*nodes, compare_nodes);
	HASH_ITER(hh, *nodes, node, next) {
		if (rank++ < MAX_ENTRIES / 2)
			continue;
		add_amounts(&other, &node->entry);
		remove_node(nodes, node);
	}
	add_entry(nodes, &other);
}

void profile_widen(struct profile **profile, enum profile_figure figure, uint64_t ns)
{
	if (!*profile)
		*profile = xcalloc(1, sizeof(**profile));
	(*profile)->width_ns[figure] += ns;
}

void profile_weigh(struct profile **profile, enum profile_figure figure,
		   const struct profile_entry *entry)
{
	struct profile_node **nodes;

	profile_widen(profile, figure, 0);
	nodes = &(*profile)->nodes[figure];
	add_entry(nodes, entry);
	if (HASH_COUNT(*nodes) > MAX_ENTRIES)
		sum_smaller_half(nodes);
}

void profile_put(struct profile **profile, enum profile_figure figure,
		 const struct profile_entry *entry)
{
	profile_widen(profile, figure, entry->ns);
	profile_weigh(profile, figure, entry);
}

void profile_add(struct profile **sum, const struct profile *more)
{
	for_each_figure(figure) {
		profile_widen(sum, figure, more->width_ns[figure]);
		for_each_entry(entry, more, figure)
			profile_weigh(sum, figure, entry);
	}
}

/* Rounding the running sum, and not each entry, leaves no nanosecond over. */
static void scale(struct profile_node *nodes, unsigned __int128 weight, uint64_t width_ns)
{
	unsigned int shift = weight >> 64 ? 32 : 0; /* keeps the product within 128 bits */
	unsigned __int128 so_far = 0;
	uint64_t given_ns = 0;

	for (struct profile_node *node = nodes; node; node = node->hh.next) {
		so_far += node->entry.ns;
		node->entry.ns =
			(uint64_t)((so_far >> shift) * width_ns / (weight >> shift)) - given_ns;
		given_ns += node->entry.ns;
	}
}

static void fit_figure(struct profile *profile, enum profile_figure figure)
{
	struct profile_node **nodes = &profile->nodes[figure];
	uint64_t width_ns = profile->width_ns[figure];
	unsigned __int128 weight = 0;

	for_each_entry(entry, profile, figure)
		weight += entry->ns;
	if (!width_ns) {
		profile_clear(profile, figure);
	} else if (!weight) {
		add_entry(nodes,
			  &(struct profile_entry){ .stack = NOT_SAMPLED "\n", .ns = width_ns });
	} else if (weight != width_ns) {
		scale(*nodes, weight, width_ns);
	}
	HASH_SORT(*nodes, compare_nodes);
}

void profile_fit(struct profile *profile)
{
	for_each_figure(figure)
		fit_figure(profile, figure);
}

void profile_clear(struct profile *profile, enum profile_figure figure)
{
	struct profile_node *node;

	if (!profile)
		return;
	node = profile->nodes[figure];
	HASH_CLEAR(hh, profile->nodes[figure]);
	while (node) {
		struct profile_node *next = node->hh.next;

		free(node);
		node = next;
	}
	profile->width_ns[figure] = 0;
}

void profile_free(struct profile *profile)
{
	for_each_figure(figure)
		profile_clear(profile, figure);
	free(profile);
}

uint64_t profile_width_ns(const struct profile *profile, enum profile_figure figure)
{
	return profile ? profile->width_ns[figure] : 0;
}

uint64_t profile_samples(const struct profile *profile, enum profile_figure figure)
{
	uint64_t samples = 0;

	for_each_entry(entry, profile, figure)
		samples += entry->samples;
	return samples;
}

const struct profile_entry *profile_first(const struct profile *profile, enum profile_figure figure)
{
	return profile ? (const struct profile_entry *)profile->nodes[figure] : NULL;
}

const struct profile_entry *profile_next(const struct profile_entry *entry)
{
	return ((const struct profile_node *)entry)->hh.next;
}
