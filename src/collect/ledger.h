/* SPDX-License-Identifier: GPL-2.0 */
/* What has been read of each of the kernel's rows, so that each reading adds only what is new. */
#pragma once

#include "collect/names.h"

struct account {
	const struct work *work; /* NULL while the row is free, or not yet named */
	int cpu;
	bool shown;
	bool overflow;
	bool retiring;
	bool running; /* an atom of it is under way */
	uint64_t steps;
	uint64_t finished_ns; /* CPU time */
	uint64_t running_ns;
	uint64_t credited_ns;
	uint64_t active_ns; /* when it last changed */
	struct seen *seen;
};

struct ledger {
	struct tracer *tracer;
	struct names *names;
	struct account *accounts;
	uint32_t nr_accounts; /* rows from this one on have never been used */
	uint64_t nr_named;    /* ever */
	uint64_t *paid_ns;    /* the CPU time of each CPU in this interval */
};

void ledger_open(struct ledger *ledger, struct tracer *tracer, struct names *names);
void ledger_close(struct ledger *ledger);

/* The account of a row, named if it is new; or NULL if the row is not in use. */
struct account *ledger_account(struct ledger *ledger, uint32_t row);
void ledger_name_new_rows(struct ledger *ledger);

void ledger_begin_interval(struct ledger *ledger);

/* The steps of a reading, in order. A row that has an account may be read again. */
void ledger_read_rows(struct ledger *ledger, struct interval *interval, uint64_t now_ns);
void ledger_read_row(struct ledger *ledger, uint32_t row, struct interval *interval,
		     uint64_t now_ns);
void ledger_add_running(struct ledger *ledger, uint32_t row, uint64_t cpu_ns);
void ledger_credit_cpu_time(struct ledger *ledger, struct interval *interval);
void ledger_recycle(struct ledger *ledger, uint64_t now_ns);
