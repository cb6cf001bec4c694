/* SPDX-License-Identifier: GPL-2.0 */
/* The tables behind the parser, --help, the manual page and the shells' completions. */
#pragma once

#include "cli/config.h"

#define CMD_BIT(subcommand) (1U << (subcommand))

struct subcommand_spec {
	const char *name;
	const char *operands; /* such as "A B"; or NULL */
	const char *help;
	bool runs_command; /* takes "-- COMMAND" */
};

enum argument_kind {
	ARG_NONE,
	ARG_TEXT, /* no completions: a time, a number, a pattern */
	ARG_FILE,
	ARG_DIRECTORY,
	ARG_PIDS,
	ARG_CHOICE,  /* one of choice() */
	ARG_CHOICES, /* several, with commas between */
};

struct option_spec {
	const char *section; /* a heading, on the first option under it */
	const char *name;
	const char *argument; /* its placeholder, such as "LIST"; NULL with ARG_NONE */
	enum argument_kind kind;
	char letter; /* or 0 */
	bool repeatable;
	const char *implied;	  /* if set, the argument may be left out, and needs "=" */
	unsigned int subcommands; /* CMD_BIT() of those that take it */
	const char *(*choice)(size_t index); /* NULL past the last */
	const char *help;		     /* a phrase, not wrapped */
	/*
	 * An option has at most one of these. set() gets the whole argument, or the option's name
	 * if it has no argument. set_each() gets each word of a list.
	 */
	int (*set)(struct config *config, const char *argument);
	int (*set_each)(struct config *config, const char *word);
};

struct example {
	const char *arguments; /* what follows "kworkbpf" */
	const char *help;
};

extern const struct subcommand_spec subcommand_specs[NR_SUBCOMMANDS];
extern const struct option_spec option_specs[NR_OPTIONS];
extern const struct example examples[]; /* ends with a zeroed one */

/* NULL past the last */

/* An option's help, followed by its choices. Free it. */
char *option_help(const struct option_spec *spec);
