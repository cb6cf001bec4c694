// SPDX-License-Identifier: GPL-2.0
#include "format/trace/tracks.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

/* Beyond this, the oldest two are taken for one, and the time between them is never drawn. */
#define MAX_COVERED 256

struct range {
	uint64_t start_ns;
	uint64_t end_ns;
};

struct track {
	struct range *covered; /* in order, and apart */
	size_t nr_covered;
};

static struct track *track_of(struct tracks *tracks, int cpu)
{
	while (tracks->nr_cpus <= (size_t)cpu)
		*APPEND(tracks->cpus, tracks->nr_cpus) = (struct track){ 0 };
	return &tracks->cpus[cpu];
}

static void add_uncovered(struct tracks *tracks, const struct slice *slice)
{
	const struct track *track = track_of(tracks, slice->cpu);
	/* Only what a saved file has, so that it gives the same trace. */
	struct slice piece = { .start_ns = slice->start_ns,
			       .who = slice->who,
			       .cpu = slice->cpu,
			       .is_task = task_is_known(&slice->who.task) };

	for (size_t i = 0; i <= track->nr_covered; i++) {
		bool is_last = i == track->nr_covered;

		piece.end_ns =
			MIN(slice->end_ns, is_last ? UINT64_MAX : track->covered[i].start_ns);
		if (piece.start_ns < piece.end_ns)
			excerpt_add(&tracks->pending, &piece);
		if (!is_last)
			piece.start_ns = MAX(piece.start_ns, track->covered[i].end_ns);
	}
}

static void cover(struct track *track, struct range range)
{
	struct range *covered = NULL;
	size_t count = 0, i = 0;

	for (; i < track->nr_covered && track->covered[i].end_ns < range.start_ns; i++)
		*APPEND(covered, count) = track->covered[i];
	for (; i < track->nr_covered && track->covered[i].start_ns <= range.end_ns; i++) {
		range.start_ns = MIN(range.start_ns, track->covered[i].start_ns);
		range.end_ns = MAX(range.end_ns, track->covered[i].end_ns);
	}
	*APPEND(covered, count) = range;
	for (; i < track->nr_covered; i++)
		*APPEND(covered, count) = track->covered[i];
	if (count > MAX_COVERED) {
		covered[1].start_ns = covered[0].start_ns;
		memmove(covered, covered + 1, --count * sizeof(*covered));
	}
	free(track->covered);
	*track = (struct track){ covered, count };
}

void tracks_add(struct tracks *tracks, const struct excerpt *excerpt)
{
	const struct slice *slices = excerpt->slices, *end = slices + excerpt->nr_slices;

	while (slices < end) {
		struct range range = { UINT64_MAX, 0 };
		int cpu = slices->cpu;

		for (; slices < end && slices->cpu == cpu; slices++) {
			add_uncovered(tracks, slices);
			range.start_ns = MIN(range.start_ns, slices->start_ns);
			range.end_ns = MAX(range.end_ns, slices->end_ns);
		}
		cover(track_of(tracks, cpu), range);
	}
}

static int compare_owners(const struct slice *a, const struct slice *b)
{
	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->who.task.pid, b->who.task.pid) ?:
	       strncmp(a->who.task.comm, b->who.task.comm, COMM_LEN) ?:
	       strcmp(a->who.work.name ?: "", b->who.work.name ?: "") ?:
	       COMPARE(a->who.work.class, b->who.work.class);
}

static int compare_pieces(const void *left, const void *right)
{
	const struct slice *a = left, *b = right;

	return compare_owners(a, b) ?: COMPARE(a->start_ns, b->start_ns);
}

struct slice *tracks_join(struct tracks *tracks, size_t *count)
{
	struct excerpt *pending = &tracks->pending;
	struct slice *joined = NULL;

	*count = 0;
	if (pending->nr_slices)
		qsort(pending->slices, pending->nr_slices, sizeof(*joined), compare_pieces);
	for (size_t i = 0; i < pending->nr_slices; i++) {
		const struct slice *piece = &pending->slices[i];
		struct slice *last = joined ? &joined[*count - 1] : NULL;

		if (last && !compare_owners(last, piece) && last->end_ns == piece->start_ns)
			last->end_ns = piece->end_ns;
		else
			*APPEND(joined, *count) = *piece;
	}
	*count = slices_nest(joined, *count);
	return joined;
}

void tracks_free(struct tracks *tracks)
{
	while (tracks->nr_cpus)
		free(tracks->cpus[--tracks->nr_cpus].covered);
	free(tracks->cpus);
	excerpt_clear(&tracks->pending);
}
