/* SPDX-License-Identifier: GPL-2.0 */
/* From the kernel's names to the model's works. Each work comes with a reference. */
#pragma once

#include "collect/cgroups.h"
#include "collect/devices.h"
#include "collect/symbols.h"

struct names {
	struct symbols symbols;
	struct cgroup_numbers cgroup_devices;
	struct devices devices;
};

const struct work *names_work(struct names *names, const struct name *name);

/* With its parent and its splits. */
const struct work *names_row(struct names *names, uint32_t row);

/* A work that has nothing but a source in its blame. */
const struct work *names_source(struct names *names, const struct actor *source);

/* The same for a holder, which takes the place of the source. */
const struct work *names_holder(struct names *names, const struct holder *holder);

/* A process, with one name for every CPU's idle task; or a thread. */
struct task names_task(const struct task_id *id);
