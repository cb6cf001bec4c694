/* SPDX-License-Identifier: GPL-2.0 */
/* Who is behind a group's work, and who pays for it. Both need a report that has the split. */
#pragma once

#include "why/evidence.h"
#include "why/finding.h"

/*
 * Both results are interned works that have only blame.source and blame.source_cgroup, with a
 * reference for the caller; or NULL. Where no one process had most of the time, the pid is left
 * out, and where no one name had, only the cgroup is left.
 */

/* Whom the group mostly took the CPU from. It is never the idle task. */
const struct work *mostly_displaced(const struct evidence *evidence, const struct work *work);

/* What mostly raised the group's atoms, followed back through other works as far as it goes. */
const struct work *origin_of(const struct evidence *evidence, const struct work *work);

/* Fills in the raisers of a finding that has a work. */
void add_raisers(const struct evidence *evidence, struct finding *finding);

/* Whether most of the group's time was in atoms that it raised itself. */
bool raises_itself(const struct evidence *evidence, const struct work *work);
