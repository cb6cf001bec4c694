// SPDX-License-Identifier: GPL-2.0
#include "collect/recycle.h"

#include <string.h>

#include "collect/payloads.h"
#include "util/base.h"

/* Naming a row anew costs the kernel microseconds, so a work's row is kept through long pauses. */
#define WORK_IDLE_NS (60 * NS_PER_S)

/* The entry of its CPU's cache that leads to a row, or NULL. */
static __u64 *cached_at(const struct tracer *tracer, uint32_t row)
{
	const struct row_info *info = &tracer->row_infos[row];
	__u64 *entry = cache_entry(tracer_cpu(tracer, info->cpu), info->id);

	return LOAD(*entry) == (info->id ^ row) ? entry : NULL;
}

/* Makes a row impossible to find. An atom that found it just before may still end up in it. */
static void retire(struct tracer *tracer, uint32_t row)
{
	uint64_t arguments[] = { row,
				 row_key(tracer->row_infos[row].id, tracer->row_infos[row].cpu) };
	__u64 *cached;

	tracer_run(tracer->bpf->progs.query__retire_row, arguments, sizeof(arguments));
	cached = cached_at(tracer, row);
	if (cached)
		STORE(*cached, 0);
}

static void free_row(struct tracer *tracer, uint32_t row)
{
	uint64_t arguments[] = { row, tracer->row_infos[row].name.class,
				 tracer->row_infos[row].grain };

	if (tracer->settings.split)
		memset(tracer_actor(tracer, row, 0), 0, ROW_ACTORS * actor_size(&tracer->settings));
	payloads_clear(tracer, row);
	tracer->rows[row] = (struct sums){ 0 };
	tracer->row_infos[row] = (struct row_info){ 0 };
	tracer_run(tracer->bpf->progs.query__free_row, arguments, sizeof(arguments));
}

/* Whether no atom can reach a retired row any more, and all that it holds has been read. */
static bool is_unused(const struct row_reader *reader, uint32_t row)
{
	const struct row_state *state = &reader->states[row];

	return !cached_at(reader->tracer, row) && !row_state_due_ns(state) &&
	       LOAD(reader->tracer->rows[row].sequence) == state->sequence;
}

static bool has_been_idle(const struct row_reader *reader, uint32_t row, uint64_t now_ns)
{
	enum grain grain = reader->tracer->row_infos[row].grain;
	uint64_t idle_ns = now_ns - reader->states[row].active_ns;

	return grain == GRAIN_FINE ? idle_ns : grain == GRAIN_WORK && idle_ns > WORK_IDLE_NS;
}

static void sweep(struct row_reader *reader, bool crowded, uint64_t now_ns)
{
	for (uint32_t row = 1; row < reader->nr_states; row++) {
		struct row_state *state = &reader->states[row];

		if (!state->work || !state->active_ns || state->running)
			continue;
		if (state->retiring && state->active_ns != now_ns && is_unused(reader, row)) {
			free_row(reader->tracer, row);
			row_state_free(state);
		} else if (state->retiring || (crowded && has_been_idle(reader, row, now_ns))) {
			retire(reader->tracer, row);
			state->retiring = true;
		}
	}
}

static uint64_t count_committed(const struct tracer *tracer)
{
	return rows_committed(&tracer->bpf->bss->rows_in_use, tracer->settings.traced,
			      tracer->settings.class_reserve);
}

enum pressure recycle_rows(struct row_reader *reader, struct eviction *eviction, uint64_t now_ns)
{
	uint64_t room = reader->tracer->settings.max_fine_rows;
	bool crowded = 2 * count_committed(reader->tracer) > room;
	uint64_t nr_committed;

	/* A part that is not yet named needs its parent's name. */
	if (crowded)
		row_reader_name_new_rows(reader);
	sweep(reader, crowded, now_ns);
	nr_committed = count_committed(reader->tracer);
	if (8 * nr_committed <= 7 * room)
		return PRESSURE_NONE;
	if (!eviction_choose(eviction, reader, nr_committed, now_ns))
		return PRESSURE_NEARLY_FULL;
	for (uint32_t row = 1; row < reader->nr_states; row++) {
		struct row_state *state = &reader->states[row];

		if (state->is_evicted && !state->retiring) {
			retire(reader->tracer, row);
			state->retiring = true;
		}
	}
	return PRESSURE_EVICTING;
}
