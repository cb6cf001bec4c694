/* SPDX-License-Identifier: GPL-2.0 */
/* What a command asks the collector for. */
#pragma once

#include "model/atom.h"
#include "model/trim.h"

struct collect_config {
	/* The collector applies all of it but cpus and names, which are left to the view. */
	const struct scope *scope;
	/* Of scope->classes, those to skip if the kernel lacks them. Any other is an error. */
	unsigned int optional_classes;
	unsigned int max_rows; /* 0: the default for this machine */
	work_filter *filter;   /* says what the view will keep, which gets room first; or NULL */

	/*
	 * Set for timehist. Atoms come in the order in which they ended, valid for the call.
	 * With scope->sampling, the flight recorder explains them, and rows have no profiles.
	 */
	void (*on_atom)(const struct atom *atom, void *context);
	void *context;
	struct thresholds slower;
	bool atom_stacks;
};
