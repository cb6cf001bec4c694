// SPDX-License-Identifier: GPL-2.0
#include "collect/stream.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <string.h>
#include <uthash.h>

#include "util/base.h"

#define MAX_SOURCES 4096

/* More than the ring holds. Without a limit, a busy kernel could keep the reader here for ever. */
#define MAX_HELD (1 << 17)

struct known_source {
	uint64_t party;
	const struct work *work;
	UT_hash_handle hh;
};

static uint64_t end_ns(const struct slow_atom *atom)
{
	return atom->start_ns + atom->run_ns;
}

/* Atoms come nearly in order, so each moves only a few places. */
static int hold(void *context, void *record, size_t size)
{
	struct stream *stream = context;
	const struct slow_atom *atom = record;
	size_t at = stream->nr_held;

	if (size < sizeof(*atom)) {
		stream->doorbell = true;
		return 0;
	}
	if (stream->nr_held++ == stream->room) {
		stream->room = 2 * stream->nr_held;
		stream->held = xreallocarray(stream->held, stream->room, sizeof(*atom));
	}
	for (; at && end_ns(&stream->held[at - 1]) > end_ns(atom); at--)
		stream->held[at] = stream->held[at - 1];
	stream->held[at] = *atom;
	return stream->nr_held < MAX_HELD ? 0 : -EAGAIN;
}

int stream_open(struct stream *stream, struct ledger *ledger, const struct collect_config *config)
{
	stream->ledger = ledger;
	stream->on_atom = config->on_atom;
	stream->context = config->context;
	stream->ring =
		ring_buffer__new(bpf_map__fd(ledger->tracer->bpf->maps.ring), hold, stream, NULL);
	return stream->ring ? 0 : log_fail(-EIO, "cannot map the ring buffer: %s", strerror(errno));
}

static void forget_sources(struct stream *stream)
{
	struct known_source *source = stream->sources;

	HASH_CLEAR(hh, stream->sources);
	while (source) {
		struct known_source *next = source->hh.next;

		work_release(source->work);
		free(source);
		source = next;
	}
}

void stream_close(struct stream *stream)
{
	forget_sources(stream);
	ring_buffer__free(stream->ring);
	free(stream->held);
}

static const struct blame *find_source(struct stream *stream, uint64_t party)
{
	const struct bpf_map *parties = stream->ledger->tracer->bpf->maps.parties;
	struct known_source *source;
	struct party details;

	HASH_FIND(hh, stream->sources, &party, sizeof(party), source);
	if (source)
		return &source->work->blame;
	if (bpf_map_lookup_elem(bpf_map__fd(parties), &party, &details))
		return NULL;
	if (HASH_COUNT(stream->sources) >= MAX_SOURCES)
		forget_sources(stream);
	source = xcalloc(1, sizeof(*source));
	source->party = party;
	source->work = names_source(stream->ledger->names, &details);
	HASH_ADD(hh, stream->sources, party, sizeof(source->party), source);
	return &source->work->blame;
}

static void deliver(struct stream *stream, const struct slow_atom *slow)
{
	const struct account *account = ledger_account(stream->ledger, slow->row);
	const struct blame *blame =
		slow->source_party ? find_source(stream, slow->source_party) : NULL;
	struct atom atom = {
		.start_ns = slow->start_ns,
		.run_ns = slow->run_ns,
		.cpu_ns = slow->cpu_ns,
		.delay_ns = slow->raised_ns ? slow->start_ns - MIN(slow->raised_ns, slow->start_ns)
					    : UNKNOWN_NS,
		.task = names_task(&slow->task),
	};

	if (!account || end_ns(slow) < stream->from_ns)
		return;
	atom.work = account->work;
	atom.cpu = account->cpu;
	if (blame) {
		atom.source = blame->source;
		atom.source_stack = blame->source_stack;
	}
	stream->on_atom(&atom, stream->context);
}

void stream_deliver(struct stream *stream, uint64_t until_ns)
{
	size_t done = 0;

	ring_buffer__consume(stream->ring);
	if (stream->doorbell)
		ledger_name_new_rows(stream->ledger);
	stream->doorbell = false;

	while (done < stream->nr_held && end_ns(&stream->held[done]) <= until_ns)
		deliver(stream, &stream->held[done++]);
	stream->nr_held -= done;
	if (done)
		memmove(stream->held, stream->held + done, stream->nr_held * sizeof(*stream->held));
}
