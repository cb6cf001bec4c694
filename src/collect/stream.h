/* SPDX-License-Identifier: GPL-2.0 */
/* Slow atoms from all rings, put in the order in which they ended. */
#pragma once

#include "collect/config.h"
#include "collect/recorder.h"
#include "collect/ring.h"
#include "collect/row_reader.h"

struct stream {
	struct row_reader *reader;
	struct recorder recorder;
	struct ring *rings;
	void (*on_atom)(const struct atom *atom, void *context);
	void *context;
	uint64_t from_ns;	/* atoms that ended before this are dropped */
	struct held_line *held; /* in order */
	size_t nr_held;
};

void stream_open(struct stream *stream, struct row_reader *reader,
		 const struct collect_config *config);
void stream_close(struct stream *stream);

/* Empties the rings, and delivers the atoms that had ended by this time. */
void stream_deliver(struct stream *stream, uint64_t until_ns);
