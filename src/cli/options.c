// SPDX-License-Identifier: GPL-2.0
#include "cli/options.h"

#include <stdlib.h>

#include "cli/choices.h"
#include "cli/setters.h"
#include "format/formats.h"
#include "util/base.h"
#include "util/text.h"
#include "view/column.h"

#define DEFAULT_COUNTERS "cycles,instructions"

#define SUMMARIES (CMD_BIT(CMD_REPORT) | CMD_BIT(CMD_LATENCY) | CMD_BIT(CMD_PROFILE))
#define SAMPLERS (CMD_BIT(CMD_PROFILE) | CMD_BIT(CMD_TIMEHIST) | CMD_BIT(CMD_TOP))
#define TABLES (SUMMARIES | CMD_BIT(CMD_TOP))
#define STREAMS (SUMMARIES | CMD_BIT(CMD_TIMEHIST))
#define TIMED (TABLES | CMD_BIT(CMD_TIMEHIST))
#define TRACERS (TIMED | CMD_BIT(CMD_SERVE))
#define FILTERED (TRACERS | CMD_BIT(CMD_DIFF))
#define WRITERS (STREAMS | CMD_BIT(CMD_DIFF))
#define WHY CMD_BIT(CMD_WHY)
#define EVERYWHERE (CMD_BIT(NR_SUBCOMMANDS) - 1)

const struct subcommand_spec subcommand_specs[NR_SUBCOMMANDS] = {
	[CMD_TOP] = { "top", NULL, "live full-screen view", true },
	[CMD_WHY] = { "why", NULL, "watch for 5 s, and say what is wrong in plain words", true },
	[CMD_REPORT] = { "report", NULL, "summary, by CPU time", true },
	[CMD_LATENCY] = { "latency", NULL, "summary, by worst delay", true },
	[CMD_PROFILE] = { "profile", NULL, "the functions, sleeps and waits inside each work",
			  true },
	[CMD_TIMEHIST] = { "timehist", NULL, "a line for each slow atom, as it happens", true },
	[CMD_SERVE] = { "serve", NULL, "Prometheus exporter", false },
	[CMD_DIFF] = { "diff", "A B", "compare two saved reports", false },
	[CMD_CHECK] = { "check", NULL, "say what this kernel and these privileges allow", false },
};

static const char *column_choice(size_t index)
{
	return column_at(index) ? column_at(index)->name : NULL;
}

char *option_help(const struct option_spec *spec)
{
	/* There are too many columns to list here; --list-fields shows them. */
	char *choices =
		spec->choice && spec->choice != column_choice ? choices_list(spec->choice) : NULL;
	char *help = choices ? xasprintf("%s: %s", spec->help, choices) : xstrdup(spec->help);

	free(choices);
	return help;
}

/* clang-format off */
const struct option_spec option_specs[NR_OPTIONS] = {
	[OPT_IRQ] = {
		.section = "Choosing work",
		.name = "irq", .subcommands = FILTERED, .set = set_class,
		.help = "interrupt handlers, threaded ones too",
	},
	[OPT_SOFTIRQ] = {
		.name = "softirq", .subcommands = FILTERED, .set = set_class,
		.help = "softirq vectors",
	},
	[OPT_WORKQUEUE] = {
		.name = "workqueue", .subcommands = FILTERED, .set = set_class,
		.help = "workqueue items; these three and kernel threads are the default",
	},
	[OPT_SCHED] = {
		.name = "sched", .subcommands = FILTERED, .set = set_class,
		.help = "tasks, less the kernel work on them",
	},
	[OPT_KWORK] = {
		.name = "kwork", .letter = 'k', .argument = "LIST", .kind = ARG_CHOICES,
		.choice = class_choice, .repeatable = true, .subcommands = FILTERED,
		.set_each = set_class,
		.help = "classes by name",
	},
	[OPT_CPU] = {
		.name = "cpu", .letter = 'C', .argument = "LIST", .kind = ARG_TEXT,
		.repeatable = true, .subcommands = FILTERED | WHY, .set = set_cpus,
		.help = "only work that ran on these CPUs, such as 0,2-5",
	},
	[OPT_NAME] = {
		.name = "name", .letter = 'n', .argument = "GLOB", .kind = ARG_TEXT,
		.repeatable = true, .subcommands = FILTERED, .set = set_name,
		.help = "only works with this name or queue, such as 'eth*'; repeatable",
	},
	[OPT_PID] = {
		.name = "pid", .letter = 'p', .argument = "LIST", .kind = ARG_PIDS,
		.repeatable = true, .subcommands = TRACERS | WHY, .set_each = set_pid,
		.help = "only work that took the CPU from these processes",
	},
	[OPT_CGROUP] = {
		.name = "cgroup", .argument = "PATH", .kind = ARG_DIRECTORY,
		.subcommands = TRACERS | WHY, .set = set_cgroup,
		.help = "the same for the tasks in or below this cgroup: a path, a pod's or container's name or id, or a glob",
	},
	[OPT_DURATION] = {
		.section = "How long",
		.name = "duration", .letter = 'd', .argument = "TIME", .kind = ARG_TEXT,
		.subcommands = TRACERS | WHY, .set = set_duration,
		.help = "stop after this long: 5, 1.5s, 200ms, 2m",
	},
	[OPT_INTERVAL] = {
		.name = "interval", .letter = 'I', .argument = "TIME", .kind = ARG_TEXT,
		.subcommands = TABLES, .set = set_interval,
		.help = "a report for each interval, such as 1s or 100ms",
	},
	[OPT_COUNT] = {
		.name = "count", .letter = 'c', .argument = "N", .kind = ARG_TEXT,
		.subcommands = TIMED, .set = set_count,
		.help = "stop after N intervals, of 1 s unless -I is given; in timehist, after N lines",
	},
	[OPT_BY] = {
		.section = "Rows and columns",
		.name = "by", .argument = "LIST", .kind = ARG_CHOICES, .choice = key_choice,
		.repeatable = true, .subcommands = FILTERED & ~CMD_BIT(CMD_TIMEHIST),
		.set_each = set_key,
		.help = "split rows, or sum them by class, queue or device",
	},
	[OPT_TASKS] = {
		.name = "tasks", .argument = "UNIT", .kind = ARG_CHOICE, .choice = task_unit_name,
		.subcommands = TRACERS & ~CMD_BIT(CMD_TIMEHIST), .set_each = set_task_unit,
		.help = "what one task is: all of a name (serve's default), a process or a thread",
	},
	[OPT_CGROUP_DEPTH] = {
		.name = "cgroup-depth", .argument = "N", .kind = ARG_TEXT,
		.subcommands = FILTERED & ~CMD_BIT(CMD_TIMEHIST), .set = set_cgroup_depth,
		.help = "sum the cgroups below this level",
	},
	[OPT_TOP] = {
		.name = "top", .argument = "N", .kind = ARG_TEXT, .subcommands = SUMMARIES,
		.set = set_top,
		.help = "show N rows and sum the rest; a terminal gets a screenful unless N is all",
	},
	[OPT_SORT] = {
		.name = "sort", .letter = 's', .argument = "LIST", .kind = ARG_CHOICES,
		.choice = column_choice, .repeatable = true,
		.subcommands = TABLES | CMD_BIT(CMD_DIFF), .set_each = set_sort_key,
		.help = "sort by these columns; a leading - reverses one",
	},
	[OPT_FIELDS] = {
		.name = "fields", .letter = 'F', .argument = "LIST", .kind = ARG_CHOICES,
		.choice = column_choice, .repeatable = true,
		.subcommands = TABLES | CMD_BIT(CMD_DIFF), .set_each = set_field,
		.help = "show these columns; +p999 adds one and -cpus takes one away",
	},
	[OPT_HIST] = {
		.name = "hist", .letter = 'H', .subcommands = SUMMARIES,
		.help = "draw each row's histograms",
	},
	[OPT_COUNTERS] = {
		.name = "counters", .argument = "LIST", .kind = ARG_TEXT,
		.implied = DEFAULT_COUNTERS, .repeatable = true,
		.subcommands = TABLES | CMD_BIT(CMD_SERVE), .set_each = set_counter,
		.help = "performance counters for each work, by perf's names; the default is " DEFAULT_COUNTERS,
	},
	[OPT_OF] = {
		.section = "Profiles",
		.name = "of", .argument = "FIGURE", .kind = ARG_CHOICE, .choice = profile_figure_name,
		.subcommands = CMD_BIT(CMD_PROFILE) | CMD_BIT(CMD_DIFF), .set_each = set_figure,
		.help = "open only this figure",
	},
	[OPT_RATE] = {
		.name = "rate", .argument = "HZ", .kind = ARG_TEXT, .subcommands = SAMPLERS | WHY,
		.set = set_rate,
		.help = "samples a second on each CPU; the default is 499, and in timehist the tick",
	},
	[OPT_EVENT] = {
		.name = "event", .letter = 'e', .argument = "NAME", .kind = ARG_TEXT,
		.subcommands = SAMPLERS | WHY, .set = set_event,
		.help = "the perf event that takes samples; the default is " DEFAULT_EVENT ", and cycles sees into interrupts",
	},
	[OPT_SLOWER] = {
		.section = "Slow atoms",
		.name = "slower", .argument = "[FIGURE:]TIME", .kind = ARG_TEXT,
		.repeatable = true, .subcommands = CMD_BIT(CMD_TIMEHIST) | CMD_BIT(CMD_PROFILE),
		.set = set_slower,
		.help = "only atoms whose cpu, run or delay is this long; timehist's default is cpu or delay over 1ms, and 0 shows every atom",
	},
	[OPT_CALL_GRAPH] = {
		.name = "call-graph", .letter = 'g', .subcommands = CMD_BIT(CMD_TIMEHIST),
		.help = "add the kernel stack that raised each atom",
	},
	[OPT_PROFILE] = {
		.name = "profile", .subcommands = CMD_BIT(CMD_TIMEHIST),
		.help = "keep each CPU's recent past, and say where each slow atom's time went",
	},
	[OPT_DATE] = {
		.name = "date", .subcommands = CMD_BIT(CMD_TIMEHIST),
		.help = "show the local time of day in the table",
	},
	[OPT_FORMAT] = {
		.section = "Output and input",
		.name = "format", .argument = "FORMAT", .kind = ARG_CHOICE, .choice = format_name,
		.subcommands = WRITERS | WHY, .set_each = set_format,
		.help = "how to write the report",
	},
	[OPT_JSON] = {
		.name = "json", .letter = 'j', .subcommands = WRITERS | WHY, .set = set_format,
		.help = "the same as --format json",
	},
	[OPT_OUTPUT] = {
		.name = "output", .letter = 'o', .argument = "FILE", .kind = ARG_FILE,
		.subcommands = WRITERS | WHY,
		.help = "write to this file",
	},
	[OPT_INPUT] = {
		.name = "input", .letter = 'i', .argument = "FILE", .kind = ARG_FILE,
		.subcommands = TRACERS | WHY,
		.help = "read saved JSON in place of the kernel; - is standard input",
	},
	[OPT_FAIL_IF] = {
		.name = "fail-if", .argument = "EXPR", .kind = ARG_TEXT, .repeatable = true,
		.subcommands = SUMMARIES, .set = set_fail_if,
		.help = "exit with 3 if this holds in any report, as in 'softirq/NET_RX:delay.p99>500us'; repeatable",
	},
	[OPT_WHEN] = {
		.name = "when", .argument = "EXPR", .kind = ARG_TEXT, .repeatable = true,
		.subcommands = SUMMARIES, .set = set_when,
		.help = "write only the intervals in which this holds, as in 'NET_RX:percent>50'; repeatable",
	},
	[OPT_LISTEN] = {
		.name = "listen", .argument = "ADDR:PORT", .kind = ARG_TEXT,
		.subcommands = CMD_BIT(CMD_SERVE),
		.help = "where serve listens; the default is " DEFAULT_LISTEN,
	},
	[OPT_NO_DELAY] = {
		.section = "Cost",
		.name = "no-delay", .subcommands = TRACERS,
		.help = "do not measure delays: the cheapest mode",
	},
	[OPT_MAX_ROWS] = {
		.name = "max-rows", .argument = "N", .kind = ARG_TEXT, .subcommands = TRACERS | WHY,
		.set = set_max_rows,
		.help = "room in the kernel for this many rows",
	},
	[OPT_USE_BPF] = {
		.section = "Other",
		.name = "use-bpf", .letter = 'b', .subcommands = TIMED,
		.help = "changes nothing: for command lines from perf kwork",
	},
	[OPT_LIST_FIELDS] = {
		.name = "list-fields", .subcommands = EVERYWHERE,
		.help = "describe every column",
	},
	[OPT_VERBOSE] = {
		.name = "verbose", .letter = 'v', .subcommands = EVERYWHERE,
		.help = "show what libbpf and the verifier say",
	},
	[OPT_VERSION] = {
		.name = "version", .letter = 'V', .subcommands = EVERYWHERE,
		.help = "print the version",
	},
	[OPT_HELP] = {
		.name = "help", .letter = 'h', .subcommands = EVERYWHERE,
		.help = "print this help",
	},
};
/* clang-format on */

const struct example examples[] = {
	{ "why", "what is wrong with this machine?" },
	{ "--irq --softirq", "watch interrupts and softirqs live" },
	{ "report -d 5", "where did five seconds go?" },
	{ "latency -C 0 -d 5", "what waited longest on CPU 0?" },
	{ "profile -n NET_RX -d 5", "which functions take its time?" },
	{ "--workqueue --by source -d 5", "who keeps the kworkers busy?" },
	{ "-k softirq,timer,napi -d 5", "which timers and devices?" },
	{ "timehist --slower delay:5ms -g", "each long wait, and who raised it" },
	{ "timehist --profile --date", "catch a rare spike, and explain it" },
	{ "-j -o run.json -- sleep 5", "save a report while a command runs" },
	{ "latency -i run.json -H", "read it back, without root" },
	{ "diff before.json after.json", "what did the upgrade change?" },
	{ "--format html -o run.html -d 10", "a page to attach to a ticket" },
	{ "serve", "export to Prometheus" },
	{ 0 },
};
