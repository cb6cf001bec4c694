/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands. Each reports its own failure, and returns an exit status or a negative errno.
 * -EINVAL means wrong usage (status 2), -EPIPE a closed pipe (status 0), and any other a failure
 * (status 1). main() has set LC_CTYPE and ignores SIGPIPE, and flushes standard output afterwards.
 */
#pragma once

#include "cli/config.h"

#define EXIT_USAGE 2

int cmd_top(const struct config *config);
int cmd_report(const struct config *config); /* also latency, by config->subcommand */
int cmd_timehist(const struct config *config);
int cmd_serve(const struct config *config);
int cmd_diff(const struct config *config);
int cmd_check(const struct config *config);
