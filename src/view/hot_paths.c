// SPDX-License-Identifier: GPL-2.0
#include "view/hot_paths.h"

#include <stdlib.h>
#include <uthash.h>

#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"

#define MAX_CALLERS 6

/* A caller is named only if it had this much of the path's time. */
#define CALLER_PERCENT 90

/*
 * As multiples of min_ns: what one caller of a function needs, and many small functions together.
 */
#define SPLIT_FACTOR 2
#define SPREAD_FACTOR 4

/* An entry that is in no path yet. */
struct item {
	const struct profile_entry *entry;
	const char *frame; /* where in its stack the search has got to; "" at the end */
	bool chosen;	   /* for the path that is being made */
};

struct search {
	struct item *items;
	size_t count;
	uint64_t min_ns;
	struct hot_paths paths;
};

/* The time under one function name. */
struct tally {
	const char *frame;
	uint64_t ns;
	const struct item *last; /* that added to it, so that recursion counts once */
	UT_hash_handle hh;
};

#define for_each_item(item, search)                                                           \
	for (struct item *item = (search)->items; (item) < (search)->items + (search)->count; \
	     (item)++)

static size_t frame_length(const char *frame)
{
	return strcspn(frame, "\n");
}

static const char *next_frame(const char *frame)
{
	frame += frame_length(frame);
	return frame + !!*frame;
}

static bool same_frame(const char *a, const char *b)
{
	return frame_length(a) == frame_length(b) && !strncmp(a, b, frame_length(a));
}

static void add_tally(struct tally **tallies, const char *frame, const struct item *item)
{
	struct tally *tally;

	HASH_FIND(hh, *tallies, frame, frame_length(frame), tally);
	if (!tally) {
		tally = xcalloc(1, sizeof(*tally));
		tally->frame = frame;
		HASH_ADD_KEYPTR(hh, *tallies, frame, frame_length(frame), tally);
	}
	tally->ns += tally->last == item ? 0 : item->entry->ns;
	tally->last = item;
}

/* Frees the tallies, and gives the largest or else the smallest of those that have min_ns. */
static struct tally pick_tally(struct tally *tallies, bool largest, uint64_t min_ns)
{
	struct tally best = { 0 }, *tally = tallies;

	HASH_CLEAR(hh, tallies);
	while (tally) {
		struct tally *next = tally->hh.next;

		if (tally->ns >= min_ns &&
		    (!best.frame || (largest ? tally->ns > best.ns : tally->ns < best.ns)))
			best = *tally;
		free(tally);
		tally = next;
	}
	return best;
}

/* The function that most of the chosen items' time has at its present frame. */
static struct tally commonest_frame(const struct search *search)
{
	struct tally *tallies = NULL;

	for_each_item(item, search)
		if (item->chosen && *item->frame)
			add_tally(&tallies, item->frame, item);
	return pick_tally(tallies, true, 0);
}

static void choose_all(struct search *search)
{
	for_each_item(item, search) {
		item->frame = item->entry->stack ?: "";
		item->chosen = true;
	}
}

static uint64_t chosen_ns(const struct search *search)
{
	uint64_t ns = 0;

	for_each_item(item, search)
		ns += item->chosen ? item->entry->ns : 0;
	return ns;
}

/*
 * Adds a frame to a path's stack, and moves on to its callers. An item that has another frame
 * there either leaves the path, or stays in it but has no more say.
 */
static void follow(struct search *search, char **stack, const char *frame, bool others_leave)
{
	text_append(stack, "%.*s\n", (int)frame_length(frame), frame);
	for_each_item(item, search) {
		bool same = same_frame(item->frame, frame);

		item->frame = same ? next_frame(item->frame) : "";
		item->chosen &= same || !others_leave;
	}
}

static bool dominates(const struct tally *tally, uint64_t whole_ns)
{
	return tally->frame && tally->ns >= whole_ns / 100 * CALLER_PERCENT;
}

/* Adds the callers that had most of whole_ns, and moves the chosen items into the path. */
static void add_path(struct search *search, struct hot_path path, uint64_t whole_ns)
{
	size_t kept = 0;

	for (int i = 0; path.stack && i < MAX_CALLERS; i++) {
		struct tally caller = commonest_frame(search);

		if (!dominates(&caller, whole_ns))
			break;
		follow(search, &path.stack, caller.frame, false);
	}
	for_each_item(item, search) {
		path.ns += item->chosen ? item->entry->ns : 0;
		path.count += item->chosen ? item->entry->count : 0;
		if (!item->chosen)
			search->items[kept++] = *item;
	}
	search->count = kept;
	search->paths.all[search->paths.count++] = path;
}

/* The innermost function with the most time. A lock or a sleep says little without its caller. */
static bool take_function(struct search *search)
{
	struct hot_path path = { 0 };
	struct tally function, caller;

	choose_all(search);
	function = commonest_frame(search);
	if (!function.frame || function.ns < search->min_ns)
		return false;
	follow(search, &path.stack, function.frame, true);
	caller = commonest_frame(search);
	if (caller.frame && !dominates(&caller, function.ns) &&
	    caller.ns >= SPLIT_FACTOR * search->min_ns)
		follow(search, &path.stack, caller.frame, true);
	add_path(search, path, chosen_ns(search));
	return true;
}

/* What is left is in small functions. This finds the nearest caller of enough of them. */
static bool take_spread(struct search *search)
{
	struct hot_path path = { 0 };
	struct tally *tallies = NULL, caller;

	choose_all(search);
	for_each_item(item, search)
		for (const char *frame = item->frame; *frame; frame = next_frame(frame))
			add_tally(&tallies, frame, item);
	caller = pick_tally(tallies, false, SPREAD_FACTOR * search->min_ns);
	if (!caller.frame)
		return false;
	for_each_item(item, search) {
		while (*item->frame && !same_frame(item->frame, caller.frame))
			item->frame = next_frame(item->frame);
		path.is_spread |= *item->frame && item->frame != item->entry->stack;
	}
	follow(search, &path.stack, caller.frame, true);
	add_path(search, path, chosen_ns(search));
	return true;
}

static bool same_holder(const struct source *a, const struct source *b)
{
	if (a->work.name && b->work.name)
		return a->work.class == b->work.class && !strcmp(a->work.name, b->work.name);
	return a->work.name == b->work.name && a->task.pid == b->task.pid &&
	       !strncmp(a->task.comm, b->task.comm, COMM_LEN);
}

/* Makes a path of the first item that has this holder, and all its others. */
static void take_holder(struct search *search, const struct source *holder)
{
	struct hot_path path = { 0 };
	struct tally function;

	choose_all(search);
	for_each_item(item, search) {
		item->chosen = same_holder(&item->entry->holder, holder);
		if (item->chosen)
			path.holder = item->entry->holder;
	}
	function = commonest_frame(search);
	if (function.ns > chosen_ns(search) / 2)
		follow(search, &path.stack, function.frame, false);
	add_path(search, path, function.ns);
}

static void take_holders(struct search *search)
{
	struct profile *holders = NULL;

	for_each_item(item, search)
		profile_put(&holders, PROFILE_DELAY,
			    &(struct profile_entry){ .holder = item->entry->holder,
						     .ns = item->entry->ns });
	if (holders)
		profile_fit(holders);
	for_each_entry(entry, holders, PROFILE_DELAY)
		if (entry->ns >= search->min_ns && search->paths.count < MAX_HOT_PATHS)
			take_holder(search, &entry->holder);
	profile_free(holders);
}

static int compare_paths(const void *left, const void *right)
{
	const struct hot_path *a = left, *b = right;

	return COMPARE(b->ns, a->ns) ?: strcmp(a->stack ?: "", b->stack ?: "");
}

struct hot_paths hot_paths_find(const struct profile *profile, enum profile_figure figure,
				uint64_t min_ns)
{
	struct search search = { .min_ns = MAX(min_ns, 1) };

	for_each_entry(entry, profile, figure)
		*APPEND(search.items, search.count) = (struct item){ .entry = entry };
	if (!search.items)
		return search.paths;
	if (figure == PROFILE_DELAY) {
		take_holders(&search);
	} else {
		/* Some lines are kept for the small functions, which may be most of the time. */
		while (search.paths.count < MAX_HOT_PATHS - 3 && take_function(&search))
			continue;
		while (search.paths.count < MAX_HOT_PATHS && take_spread(&search))
			continue;
	}
	choose_all(&search);
	search.paths.rest_ns = chosen_ns(&search);
	qsort(search.paths.all, search.paths.count, sizeof(struct hot_path), compare_paths);
	free(search.items);
	return search.paths;
}

void hot_paths_free(struct hot_paths *paths)
{
	while (paths->count)
		free(paths->all[--paths->count].stack);
}

/* The words before a path's functions. They may use up the first frame. */
static char *describe_lead(const struct hot_path *path, enum profile_figure figure,
			   const char **stack)
{
	char *holder = describe_source(&path->holder), *text = xstrdup("");
	bool preempted = same_frame(*stack, PREEMPTED);
	const char *state = preempted ? "preempted" : "asleep";

	if (preempted)
		*stack = next_frame(*stack);
	if (figure == PROFILE_DELAY && (holder || !**stack))
		text_append(&text, "%s%s", holder ? "behind " : "(holder not known)", holder ?: "");
	if (preempted || (figure == PROFILE_SLEEP && **stack != '('))
		text_append(&text, "%s%s", *text ? ", " : "", state);
	else if (*text && **stack)
		text_append(&text, ",");
	if (path->is_spread)
		text_append(&text, "%sother functions under ", *text ? " in " : "");
	else if (*text && **stack)
		text_append(&text, " in ");
	free(holder);
	return text;
}

char *hot_path_describe(const struct hot_path *path, enum profile_figure figure, int width)
{
	const char *stack = path->stack ?: "";
	char *text = describe_lead(path, figure, &stack);
	int length, shown = 0;

	for_each_frame(frame, length, stack) {
		if (shown > 1 && (int)(strlen(text) + strlen(" <- ")) + length > width)
			break;
		text_append(&text, "%s%.*s", shown++ ? " <- " : "", length, frame);
	}
	return text;
}
