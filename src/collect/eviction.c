// SPDX-License-Identifier: GPL-2.0
#include "collect/eviction.h"

#include <stdlib.h>

#include "model/heavy.h"
#include "util/base.h"

/* A row's recent CPU time fades over about this long. */
#define MEMORY_NS (2 * NS_PER_S)

/* While nothing overflows, a row must have been idle this long to give way. */
#define MIN_IDLE_NS NS_PER_S

struct candidate {
	struct row_state *state;
	bool is_wanted;
	double share; /* its work's, of its class's recent time */
};

#define for_each_state(state, reader)                                     \
	for (struct row_state *state = (reader)->states;                  \
	     (state) < (reader)->states + (reader)->nr_states; (state)++) \
		if ((state)->work && (state)->active_ns)

/* Updates each row's recent time, and sums it for each work over all its CPUs. */
static void score_rows(struct eviction *eviction, struct row_reader *reader, struct interval *works,
		       uint64_t now_ns)
{
	double kept = 1 - (double)MIN(now_ns - eviction->scored_ns, MEMORY_NS) / MEMORY_NS;

	eviction->scored_ns = now_ns;
	for_each_state(state, reader) {
		state->recent_ns = (uint64_t)((double)state->recent_ns * kept) +
				   state->finished_ns - state->scored_ns;
		state->scored_ns = state->finished_ns;
		interval_row(works, state->work, ALL_CPUS)->cpu_ns += state->recent_ns;
	}
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return COMPARE(a->is_wanted, b->is_wanted) ?: COMPARE(a->share, b->share) ?:
	       COMPARE(a->state->active_ns, b->state->active_ns);
}

/* "(other)" rows and those of a class's reserve take no room that another row could use. */
static bool takes_shared_room(const struct row_reader *reader, const struct row_state *state)
{
	const struct tracer *tracer = reader->tracer;
	enum grain grain = tracer->row_infos[state - reader->states].grain;
	uint64_t of_class = LOAD(tracer->bpf->bss->rows_in_use.of[state->work->class]);

	return grain == GRAIN_FINE ||
	       (grain == GRAIN_WORK && of_class > tracer->settings.class_reserve);
}

static struct candidate *list_candidates(struct eviction *eviction, struct row_reader *reader,
					 uint64_t now_ns, size_t *count)
{
	struct candidate *candidates = xcalloc(reader->nr_states, sizeof(*candidates));
	struct interval works = { 0 };
	bool is_overflowing = false;
	struct class_times times;

	score_rows(eviction, reader, &works, now_ns);
	times = class_times_of(&works);
	for_each_state(state, reader)
		is_overflowing |= state->overflow && state->active_ns == now_ns;
	for_each_state(state, reader) {
		const struct row *sum = interval_find(&works, state->work, ALL_CPUS);
		bool is_wanted = state->shown && (!eviction->filter ||
						  eviction->filter(eviction->scope, state->work));

		if (state->running || state->retiring || !takes_shared_room(reader, state))
			continue;
		if (is_wanted && (row_is_heavy(sum, &times) ||
				  (!is_overflowing && now_ns - state->active_ns < MIN_IDLE_NS)))
			continue;
		candidates[(*count)++] =
			(struct candidate){ state, is_wanted,
					    (double)sum->cpu_ns /
						    (double)MAX(times.ns[state->work->class], 1) };
	}
	interval_free(&works);
	qsort(candidates, *count, sizeof(*candidates), compare_candidates);
	return candidates;
}

size_t eviction_choose(struct eviction *eviction, struct row_reader *reader, uint64_t nr_committed,
		       uint64_t now_ns)
{
	uint64_t target = reader->tracer->settings.max_fine_rows * 3ULL / 4;
	struct candidate *candidates;
	size_t count = 0;

	for_each_state(state, reader)
		target += state->retiring;
	if (nr_committed <= target)
		return 0;
	candidates = list_candidates(eviction, reader, now_ns, &count);
	count = MIN(count, nr_committed - target);
	for (size_t i = 0; i < count; i++)
		candidates[i].state->is_evicted = true;
	free(candidates);
	return count;
}
