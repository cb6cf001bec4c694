/* SPDX-License-Identifier: GPL-2.0 */
/* --fail-if: conditions that are tested on each report. */
#pragma once

#include "cli/config.h"
#include "view/view.h"

#define EXIT_FAIL_IF 3

struct fail_if;

/* Called before tracing starts, even with no condition. Reports wrong usage, as -EINVAL. */
int fail_if_open(struct fail_if **fail_if, const struct config *config, const struct scope *scope);

/* Called after each report is written, with that interval alone, whatever the format. */
void fail_if_test(struct fail_if *fail_if, const struct view *view);

/* After a run that went well: 0, EXIT_FAIL_IF, or an error that it has reported. */
int fail_if_verdict(const struct fail_if *fail_if);

void fail_if_close(struct fail_if *fail_if); /* NULL is allowed */
