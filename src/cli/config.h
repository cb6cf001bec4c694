/* SPDX-License-Identifier: GPL-2.0 */
/* What the user asked for: the command line, parsed and checked. */
#pragma once

#include "format/output.h"
#include "model/atom.h"
#include "model/scope.h"

#define DEFAULT_LISTEN "127.0.0.1:9759"

enum subcommand {
	CMD_TOP,
	CMD_WHY,
	CMD_REPORT,
	CMD_LATENCY,
	CMD_TIMEHIST,
	CMD_PROFILE,
	CMD_SERVE,
	CMD_DIFF,
	CMD_CHECK,
	NR_SUBCOMMANDS,
};

enum option_id {
	OPT_IRQ,
	OPT_SOFTIRQ,
	OPT_WORKQUEUE,
	OPT_SCHED,
	OPT_KWORK,
	OPT_CPU,
	OPT_NAME,
	OPT_PID,
	OPT_CGROUP,
	OPT_DURATION,
	OPT_INTERVAL,
	OPT_COUNT,
	OPT_BY,
	OPT_TASKS,
	OPT_CGROUP_DEPTH,
	OPT_TOP,
	OPT_SORT,
	OPT_FIELDS,
	OPT_HIST,
	OPT_COUNTERS,
	OPT_OF,
	OPT_RATE,
	OPT_EVENT,
	OPT_SLOWER,
	OPT_CALL_GRAPH,
	OPT_PROFILE,
	OPT_DATE,
	OPT_FORMAT,
	OPT_JSON,
	OPT_OUTPUT,
	OPT_INPUT,
	OPT_FAIL_IF,
	OPT_WHEN,
	OPT_LISTEN,
	OPT_NO_DELAY,
	OPT_MAX_ROWS,
	OPT_USE_BPF,
	OPT_LIST_FIELDS,
	OPT_VERBOSE,
	OPT_VERSION,
	OPT_HELP,
	NR_OPTIONS,
};

/* Plain pointers point into argv. What was not given is zero, unless a comment says otherwise. */
struct config {
	enum subcommand subcommand;
	bool subcommand_named;
	const char *given[NR_OPTIONS]; /* each option's last argument, "" if it has none, or NULL */

	struct scope scope; /* has the default classes if none was named */
	bool classes_named;
	unsigned int optional_classes; /* of scope.classes, those that may be missing */
	unsigned int max_rows;

	uint64_t duration_ns;
	uint64_t interval_ns; /* 1 s when -c is given alone */
	uint64_t count;
	char **command; /* what follows "--", ending in NULL */

	bool by_none;
	size_t top;	     /* SIZE_MAX for --top all */
	struct texts sort;   /* column names, which layout_init() resolves */
	struct texts fields; /* the same */
	bool histograms;
	enum profile_figure figure;  /* --of */
	const struct format *format; /* the table, if none was named */
	bool format_named;
	const char *output;
	const char *input;

	struct thresholds slower; /* timehist; has the default if --slower was not given */
	bool slower_names_delay;
	bool stacks;	       /* timehist */
	struct texts fail_ifs; /* as typed */
	struct texts whens;    /* the same */
	const char *listen;    /* serve; as typed, or the default */
	const char *files[2];  /* diff */
};

void config_free(struct config *config);
