/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the words of a command line into a config. */
#pragma once

#include "cli/config.h"

/* Calls each option's setter. It reports wrong usage itself, and returns -EINVAL for it. */
int arguments_parse(struct config *config, int argc, char **argv);
