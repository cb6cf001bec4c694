/* SPDX-License-Identifier: GPL-2.0 */
/* From what the user asked for to the settings of the BPF programs. */
#pragma once

#include "collect/config.h"
#include "collect/hooks.h"

/* Reports what cannot be done on this kernel. */
int plan_settings(struct settings *settings, const struct collect_config *config,
		  const struct kernel *kernel, const struct hooks *hooks);

/* How many rows the kernel needs under these settings, with those that it keeps in reserve. */
unsigned int plan_nr_rows(const struct settings *settings);

/* Whether rows come and go with tasks, and so must be recycled briskly. */
bool plan_has_fine_rows(const struct settings *settings);
