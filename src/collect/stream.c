// SPDX-License-Identifier: GPL-2.0
#include "collect/stream.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

#define CLOCK_TRIES 3

/* More lines at once than this are a storm, which is not written at the machine's expense. */
#define MAX_URGENT_LINES 1000

struct held_line {
	struct slow_atom slow;
	struct explanation explanation;
};

void stream_open(struct stream *stream, struct row_reader *reader,
		 const struct collect_config *config)
{
	const struct tracer *tracer = reader->tracer;
	size_t length = tracer->settings.ring_length;

	stream->reader = reader;
	stream->on_atom = config->on_atom;
	stream->context = config->context;
	recorder_open(&stream->recorder, reader, config);
	stream->rings = xcalloc(tracer->nr_rings, sizeof(*stream->rings));
	for (size_t i = 0; i < tracer->nr_rings; i++)
		stream->rings[i] = (struct ring){ .head = &tracer->ring_heads[i],
						  .slots = &tracer->ring_slots[i * length],
						  .length = length };
}

void stream_close(struct stream *stream)
{
	while (stream->nr_held)
		explanation_free(&stream->held[--stream->nr_held].explanation);
	recorder_close(&stream->recorder);
	free(stream->rings);
	free(stream->held);
}

/* What to add to the kernel's clock to get the date. A try that was preempted gives too little. */
static int64_t date_offset_ns(const struct tracer *tracer)
{
	int64_t offset_ns = INT64_MIN;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		uint64_t date_ns = clock_ns(CLOCK_REALTIME);
		int64_t tried_ns = (int64_t)(date_ns - tracer_now_ns(tracer));

		offset_ns = MAX(offset_ns, tried_ns);
	}
	return offset_ns;
}

static void deliver(struct stream *stream, const struct held_line *line, int64_t to_date_ns)
{
	const struct slow_atom *slow = &line->slow;
	const struct row_state *state = row_reader_state(stream->reader, slow->row);
	const struct work *source = actors_source(&stream->reader->actors, slow->source_actor);
	struct atom atom = {
		.start_ns = slow->start_ns + stream->reader->tracer->clock_offset_ns,
		.start_unix_ns = slow->start_ns + to_date_ns,
		.explanation = line->explanation,
		.run_ns = slow->run_ns,
		.cpu_ns = slow->cpu_ns,
		.delay_ns =
			slow->raised_ns ? slow->start_ns - slow_atom_first_ns(slow) : UNKNOWN_NS,
		.task = names_task(&slow->task),
		.holder = actors_holder(&stream->reader->actors, slow->holder),
	};

	if (!state || slow_atom_end_ns(slow) < stream->from_ns)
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

	for (size_t i = 0; i < ring->length && ring_read(ring, &atom); i++)
		*APPEND(stream->held, stream->nr_held) = (struct held_line){ .slow = atom };
}

/* An atom that ends with the one around it, as a device poll may, comes first. */
static int compare_ends(const void *left, const void *right)
{
	const struct slow_atom *a = &((const struct held_line *)left)->slow;
	const struct slow_atom *b = &((const struct held_line *)right)->slow;

	return COMPARE(slow_atom_end_ns(a), slow_atom_end_ns(b))
		       ?: COMPARE(b->start_ns, a->start_ns);
}

static uint64_t length_ns(const struct held_line *line)
{
	return slow_atom_end_ns(&line->slow) - slow_atom_first_ns(&line->slow);
}

static int compare_lengths(const void *left, const void *right)
{
	return COMPARE(length_ns(right), length_ns(left));
}

/* This cannot wait, since the past is being overwritten. In a storm, the slowest go first. */
static void explain_lines(struct stream *stream, struct held_line *lines, size_t count)
{
	struct recorder *recorder = &stream->recorder;

	recorder_earn_credit(recorder);
	if (recorder_has_credit(recorder))
		qsort(lines, count, sizeof(*lines), compare_lengths);
	for (size_t i = 0; i < count && recorder_has_credit(recorder); i++)
		if (slow_atom_end_ns(&lines[i].slow) >= stream->from_ns)
			lines[i].explanation = recorder_explain(recorder, &lines[i].slow);
}

void stream_deliver(struct stream *stream, uint64_t until_ns)
{
	size_t done = 0, nr_old = stream->nr_held;
	int64_t to_date_ns;

	for (size_t i = 0; i < stream->reader->tracer->nr_rings; i++)
		hold_atoms(stream, &stream->rings[i]);
	if (!stream->nr_held)
		return;
	explain_lines(stream, stream->held + nr_old, stream->nr_held - nr_old);
	if (stream->nr_held > MAX_URGENT_LINES)
		recorder_set_urgent(&stream->recorder, false);
	to_date_ns = date_offset_ns(stream->reader->tracer);
	qsort(stream->held, stream->nr_held, sizeof(*stream->held), compare_ends);
	for (; done < stream->nr_held && slow_atom_end_ns(&stream->held[done].slow) <= until_ns;
	     done++) {
		deliver(stream, &stream->held[done], to_date_ns);
		explanation_free(&stream->held[done].explanation);
	}
	if (stream->nr_held > MAX_URGENT_LINES)
		recorder_set_urgent(&stream->recorder, true);
	stream->nr_held -= done;
	memmove(stream->held, stream->held + done, stream->nr_held * sizeof(*stream->held));
}
