// SPDX-License-Identifier: GPL-2.0
#include "collect/stream.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

static uint64_t end_ns(const struct slow_atom *atom)
{
	return atom->start_ns + atom->run_ns;
}

void stream_open(struct stream *stream, struct row_reader *reader,
		 const struct collect_config *config)
{
	const struct tracer *tracer = reader->tracer;
	size_t length = tracer->settings.ring_length;

	stream->reader = reader;
	stream->on_atom = config->on_atom;
	stream->context = config->context;
	stream->rings = xcalloc(tracer->nr_rings, sizeof(*stream->rings));
	for (size_t i = 0; i < tracer->nr_rings; i++)
		stream->rings[i] = (struct ring){ .head = &tracer->ring_heads[i],
						  .slots = &tracer->ring_slots[i * length],
						  .length = length };
}

void stream_close(struct stream *stream)
{
	free(stream->rings);
	free(stream->held);
}

static void deliver(struct stream *stream, const struct slow_atom *slow)
{
	const struct row_state *state = row_reader_state(stream->reader, slow->row);
	const struct work *source = actors_source(&stream->reader->actors, slow->source_actor);
	struct atom atom = {
		.start_ns = slow->start_ns + stream->reader->tracer->clock_offset_ns,
		.run_ns = slow->run_ns,
		.cpu_ns = slow->cpu_ns,
		.delay_ns = slow->raised_ns ? slow->start_ns - MIN(slow->raised_ns, slow->start_ns)
					    : UNKNOWN_NS,
		.task = names_task(&slow->task),
		.holder = actors_holder(&stream->reader->actors, slow->holder),
	};

	if (!state || end_ns(slow) < stream->from_ns)
		return;
	atom.work = state->work;
	atom.cpu = state->cpu;
	if (source) {
		atom.source = source->blame.source;
		atom.source_stack = source->blame.source_stack;
	}
	stream->on_atom(&atom, stream->context);
}

/* It reads one lap at most, or a busy kernel could keep the reader here for ever. */
static void hold_atoms(struct stream *stream, struct ring *ring)
{
	struct slow_atom atom;

	for (size_t i = 0; i < ring->length && ring_read(ring, &atom); i++) {
		if (stream->nr_held == stream->room) {
			stream->room = 2 * stream->room + 1;
			stream->held = xreallocarray(stream->held, stream->room, sizeof(atom));
		}
		stream->held[stream->nr_held++] = atom;
	}
}

/* An atom that ends with the one around it, as a device poll may, comes first. */
static int compare_ends(const void *left, const void *right)
{
	const struct slow_atom *a = left, *b = right;

	return COMPARE(end_ns(a), end_ns(b)) ?: COMPARE(b->start_ns, a->start_ns);
}

void stream_deliver(struct stream *stream, uint64_t until_ns)
{
	size_t done = 0;

	for (size_t i = 0; i < stream->reader->tracer->nr_rings; i++)
		hold_atoms(stream, &stream->rings[i]);
	if (!stream->nr_held)
		return;
	qsort(stream->held, stream->nr_held, sizeof(*stream->held), compare_ends);
	while (done < stream->nr_held && end_ns(&stream->held[done]) <= until_ns)
		deliver(stream, &stream->held[done++]);
	stream->nr_held -= done;
	memmove(stream->held, stream->held + done, stream->nr_held * sizeof(*stream->held));
}
