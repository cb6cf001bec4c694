/* SPDX-License-Identifier: GPL-2.0 */
/* What a format is, and what it writes to. formats.c has the table of them. */
#pragma once

#include <stdio.h>

#include "model/atom.h"
#include "util/buffer.h"
#include "view/layout.h"

struct comparison;

/* The options that change what a format writes, besides the columns. */
struct output_options {
	bool from_file;		    /* -i */
	bool in_intervals;	    /* -I */
	bool classes_named;	    /* -k, or an option such as --irq */
	bool delays_only;	    /* the subcommand is latency */
	bool histograms;	    /* -H */
	bool profiles;		    /* the subcommand is profile */
	bool findings;		    /* the subcommand is why */
	bool columns_named;	    /* -F */
	bool order_named;	    /* -s */
	bool figure_named;	    /* --of */
	enum profile_figure figure; /* that figure, or else CPU time */
	bool stacks;		    /* -g */
	bool dates;		    /* --date */
	unsigned int max_rows;	    /* --max-rows, or 0 */
};

struct output {
	struct output_options options;
	const struct layout *layout; /* NULL for timehist */
	FILE *file;	  /* not yet set in begin() and sample(); the caller checks it for errors */
	bool on_terminal; /* so text may be cut to fit */
	bool color;
	int width;	       /* or ANY_WIDTH */
	uint64_t nr_reports;   /* before this one */
	uint64_t last_unix_ns; /* the start of the atom before this one, or 0 */
	void *state;	       /* the format's own */
};

/* Flags of a format. */
#define FORMAT_HAS_COLUMNS (1U << 0)	 /* -F applies */
#define FORMAT_HAS_ORDER (1U << 1)	 /* -s applies */
#define FORMAT_DRAWS_BARS (1U << 2)	 /* -H applies */
#define FORMAT_IS_DATA (1U << 3)	 /* programs read it, so it has more columns by default */
#define FORMAT_HAS_HEADING (1U << 4)	 /* its first line names the columns of all the others */
#define FORMAT_ONCE (1U << 5)		 /* there is one report, of the whole run, even with -I */
#define FORMAT_REPLACES (1U << 6)	 /* each report replaces the file of -o, atomically */
#define FORMAT_NEEDS_PROFILES (1U << 7)	 /* it writes nothing else */
#define FORMAT_HAS_FINDINGS (1U << 8)	 /* why can write it */
#define FORMAT_IS_FOR_PEOPLE (1U << 9)	 /* what --top leaves out is one line */
#define FORMAT_FITS_SCREEN (1U << 10)	 /* a terminal gets a screenful of rows */
#define FORMAT_EXPLAINS_ATOMS (1U << 11) /* timehist --profile can write it */

/* A format can be chosen for a subcommand if it has report(), atom() or diff(), respectively. */
struct format {
	const char *name;
	unsigned int flags;

	/* For report and latency. Views are valid for the call. All but report() may be NULL. */
	void (*begin)(struct output *output);
	/* Gets each interval of the run: those of -I, or else each saved one, or at most 1 s. */
	void (*sample)(struct output *output, const struct view *view);
	void (*report)(struct output *output, const struct view *view);
	/* Frees the state. It is called after begin() even if the run failed. */
	void (*end)(struct output *output);

	/*
	 * For timehist. The line is an empty buffer to build in. The name is that of the atom's
	 * work, from atom_filter_pass(). The run has rows only for timer interrupts. atoms_begin()
	 * may be NULL. begin() and end() are called around them all, with the file set.
	 */
	void (*atoms_begin)(const struct output *output);
	void (*atom)(const struct output *output, struct buffer *line, const struct atom *atom,
		     const char *name);
	void (*atoms_end)(const struct output *output, const struct interval *run);

	/* For diff. A text column is shown once, and any other for each run and with its change. */
	void (*diff)(const struct output *output, const struct comparison *comparison);
};
