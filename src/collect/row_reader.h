/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's rows. It remembers what each held, so that a reading adds only what is new. */
#pragma once

#include "collect/actors.h"
#include "model/interval.h"

/* What the collector knows of one of the kernel's rows. */
struct row_state {
	const struct work *work; /* NULL while the row is free, or not yet named */
	int cpu;
	bool shown;
	bool overflow;
	bool is_evicted; /* it is to give way to busier rows */
	bool retiring;	 /* the hooks can no longer find it */
	bool running;	 /* an atom of it is under way */
	uint64_t sequence;
	uint64_t finished_ns; /* CPU time of its finished atoms, */
	uint64_t running_ns;  /* of those under way, */
	uint64_t credited_ns; /* and how much of the two has gone into intervals */
	uint64_t active_ns;   /* when it last changed */
	uint64_t recent_ns;   /* its CPU time of late, as of when finished_ns was scored_ns */
	uint64_t scored_ns;
	struct seen *seen;
};

/* No CPU can have more time than the interval has. */
struct cpu_budget {
	uint64_t credited_ns; /* in this interval */
	uint64_t carried_ns;  /* left for the next reading */
};

struct row_reader {
	struct tracer *tracer;
	struct names *names;
	struct actors actors;
	struct row_state *states;
	uint32_t nr_states;    /* rows from this one on have never been used */
	uint64_t nr_named;     /* since the start */
	uint64_t last_skew_ns; /* see row_reader_credit_cpu_time() */
	uint64_t most_skew_ns;
	struct cpu_budget *budgets;
};

void row_reader_open(struct row_reader *reader, struct tracer *tracer, struct names *names);
void row_reader_close(struct row_reader *reader);

/* The state of a row, which is named if it is new; or NULL if the row is not in use. */
struct row_state *row_reader_state(struct row_reader *reader, uint32_t row);
void row_reader_name_new_rows(struct row_reader *reader);

void row_reader_begin_interval(struct row_reader *reader);

/* The stages of a reading, in order. A row that has a state may be read again. */
void row_reader_read_all(struct row_reader *reader, struct interval *interval, uint64_t now_ns);
void row_reader_read(struct row_reader *reader, uint32_t row, struct interval *interval,
		     uint64_t now_ns);
void row_reader_add_running(struct row_reader *reader, uint32_t row, uint64_t cpu_ns);
void row_reader_credit_cpu_time(struct row_reader *reader, struct interval *interval,
				uint64_t skew_ns);

/* The CPU time that a row has had and that no interval has got yet. */
uint64_t row_state_due_ns(const struct row_state *state);
void row_state_free(struct row_state *state);
