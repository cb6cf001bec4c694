/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the command line into a config: fills in defaults, and refuses what contradicts itself. */
#pragma once

#include "cli/config.h"

/* Reports wrong usage itself, as -EINVAL. Call config_free() whatever it returns. */
int config_parse(struct config *config, int argc, char **argv, bool on_terminal);
