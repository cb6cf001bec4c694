/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the help, from the tables of options and columns. */
#pragma once

#include <stdio.h>

#include "cli/config.h"

/* --help. It lists only the options of the subcommand, if one was named. */
void help_print(FILE *file, const struct config *config);
/* --list-fields. */
void help_print_fields(FILE *file);
