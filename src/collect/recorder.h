/* SPDX-License-Identifier: GPL-2.0 */
/* The collector's side of the flight recorder: it explains slow atoms, as many as it can afford. */
#pragma once

#include "collect/config.h"
#include "collect/explain.h"
#include "collect/row_reader.h"

struct recorder {
	struct row_reader *reader;
	struct cpu_log *logs; /* NULL if nothing is recorded */
	const struct scope *scope;
	work_filter *filter;
	int64_t credit; /* the cost that it may still spend: see struct past */
	uint64_t credited_ns;
	bool sets_priority; /* false if the user has chosen one */
};

void recorder_open(struct recorder *recorder, struct row_reader *reader,
		   const struct collect_config *config);
void recorder_close(struct recorder *recorder);

/*
 * On a crowded machine, the past would be overwritten before a task of ordinary priority got to
 * read it. So the process has the highest that is not real-time, except while this says otherwise.
 */
void recorder_set_urgent(const struct recorder *recorder, bool is_urgent);

/* Call before a batch of atoms. */
void recorder_earn_credit(struct recorder *recorder);
bool recorder_has_credit(const struct recorder *recorder);

/* It is empty for an atom that the user's filters will drop. */
struct explanation recorder_explain(struct recorder *recorder, const struct slow_atom *slow);
