// SPDX-License-Identifier: GPL-2.0
/* The table of columns, and how each gets its value. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/cell.h"
#include "view/label.h"

#define MAX_HEADING_LEN 32

static char *get_class(const struct cell *cell)
{
	return xstrdup(class_name(cell->row->work->class));
}

static char *get_name(const struct cell *cell)
{
	static const char *const branches[2][2] = { { "|- ", "`- " },
						    { "\u251c\u2500 ", "\u2514\u2500 " } };
	const struct work *work = cell->row->work;
	const struct line *line = cell->line;
	char *label, *name = NULL;

	if (cell->plain)
		return xstrdup(line->kind == LINE_OWN ? OWN_NAME : work->name);
	label = line->kind == LINE_OWN ? xstrdup(OWN_NAME) : label_work(work);
	text_append(&name, "%s%s",
		    line->kind == LINE_ROOT ? "" : branches[text_has_unicode()][line->last], label);
	/* Summed parts still differ by their parent, which the row above does not name. */
	if (work_is_part(work) && (line->kind == LINE_ROOT || !work->name))
		text_append(&name, " in %s", work->parent.name);
	free(label);
	return name;
}

static long double get_number(const struct cell *cell)
{
	return cell->row->work->number == NO_NUMBER ? NAN : (long double)cell->row->work->number;
}

static char *get_module(const struct cell *cell)
{
	return xstrdup(cell->row->work->module);
}

static char *get_queue(const struct cell *cell)
{
	return xstrdup(cell->row->work->queue);
}

static char *get_parent(const struct cell *cell)
{
	return label_source(&(struct source){ .work = cell->row->work->parent });
}

static char *get_cpus(const struct cell *cell)
{
	struct cpu_set set = { 0 };

	for (size_t i = 0; i < cell->row->nr_shares; i++)
		cpus_add(&set, cell->row->shares[i].cpu);
	return cell->row->nr_shares ? cpus_format(&set) : NULL;
}

static char *get_blame(const struct cell *cell)
{
	return label_blame(cell->row->work, cell->column->needs);
}

static long double ratio(long double a, long double b)
{
	return b > 0 ? a / b : NAN;
}

static long double get_count(const struct cell *cell)
{
	return cell->row->count;
}

static long double get_rate(const struct cell *cell)
{
	return ratio(get_count(cell) * NS_PER_S, cell->view->interval.elapsed_ns);
}

static long double get_cpu_time(const struct cell *cell)
{
	return row_has_cpu_time(cell->row) ? (long double)cell->line->cpu_ns : NAN;
}

static long double get_percent(const struct cell *cell)
{
	return row_has_cpu_time(cell->row) ? view_percent(cell->view, cell->line->cpu_ns) : NAN;
}

static long double get_cpu_avg(const struct cell *cell)
{
	return floorl(ratio(get_cpu_time(cell), cell->row->count));
}

enum statistic {
	STAT_COUNT = 1000, /* below this, an argument is a percentile, per mille */
	STAT_TOTAL,
	STAT_AVG,
	STAT_MAX,
	STAT_START,
	STAT_END,
	STAT_CPU,
};

static const struct figure *figure_of(const struct cell *cell)
{
	return cell->column->of_delay ? &cell->row->delay : &cell->row->run;
}

static long double get_statistic(const struct cell *cell)
{
	const struct figure *figure = figure_of(cell);
	/* Instants are saved in microseconds, and a saved report must give the same end. */
	uint64_t start_ns = figure->max.start_ns / NS_PER_US * NS_PER_US;

	if (!figure->count)
		return NAN;
	switch (cell->column->argument) {
	case STAT_COUNT:
		return figure->count;
	case STAT_TOTAL:
		return figure->total_ns;
	case STAT_AVG:
		return figure_avg_ns(figure);
	case STAT_MAX:
		return figure->max.ns;
	case STAT_START:
		return start_ns;
	case STAT_END:
		return start_ns + figure->max.ns;
	case STAT_CPU:
		return figure->max.cpu < 0 ? NAN : (long double)figure->max.cpu;
	default:
		return figure_percentile_ns(figure, cell->column->argument);
	}
}

static char *get_max_task(const struct cell *cell)
{
	return figure_of(cell)->count ? label_task(&figure_of(cell)->max.task) : NULL;
}

static long double get_extra(const struct cell *cell)
{
	return cell->row->extras[cell->column->argument];
}

static long double get_extra_each(const struct cell *cell)
{
	return ratio(get_extra(cell), cell->row->count);
}

static long double counter_value(const struct row *row, int index)
{
	const struct counter *counter = index >= 0 && row->counters ? &row->counters[index] : NULL;

	return counter && counter->running_ns ? (long double)counter_scale(counter) : NAN;
}

static long double get_counter(const struct cell *cell)
{
	return counter_value(cell->row, (int)cell->column->argument);
}

static long double get_cpi(const struct cell *cell)
{
	const struct scope *scope = &cell->view->interval.scope;

	return ratio(counter_value(cell->row, counter_find(scope, "cycles")),
		     counter_value(cell->row, counter_find(scope, "instructions")));
}

static long double get_ipc(const struct cell *cell)
{
	return ratio(1, get_cpi(cell));
}

#define TEXT(getter) .unit = UNIT_TEXT, .text = (getter)
#define NUMBER(in, getter) .unit = (in), .number = (getter)
#define EXTRA(class, index) .classes = CLASS_BIT(class), .argument = (index)
#define STATISTIC(delay, in, which) \
	NUMBER(in, get_statistic), .of_delay = (delay), .argument = (which)

/* clang-format off */
#define FIGURE_COLUMNS(name, NAME, noun, delay)                                                    \
	{ name ".count", NAME " COUNT", "How many atoms have a known " noun ".",                   \
	  STATISTIC(delay, UNIT_COUNT, STAT_COUNT) },                                              \
	{ name ".total", NAME " TOTAL", "The sum of every " noun ".",                              \
	  STATISTIC(delay, UNIT_NS, STAT_TOTAL) },                                                 \
	{ name ".avg", NAME " AVG", "The mean " noun ".", STATISTIC(delay, UNIT_NS, STAT_AVG) },   \
	{ name ".p50", NAME " P50", "The median " noun ".", STATISTIC(delay, UNIT_NS, 500) },      \
	{ name ".p90", NAME " P90", "The " noun " that 90 % of atoms stay within.",                \
	  STATISTIC(delay, UNIT_NS, 900) },                                                        \
	{ name ".p99", NAME " P99", "The " noun " that 99 % of atoms stay within.",                \
	  STATISTIC(delay, UNIT_NS, 990) },                                                        \
	{ name ".p999", NAME " P99.9", "The " noun " that 99.9 % of atoms stay within.",           \
	  STATISTIC(delay, UNIT_NS, 999) },                                                        \
	{ name ".max", NAME " MAX", "The longest " noun ".",                                       \
	  STATISTIC(delay, UNIT_NS, STAT_MAX) },                                                   \
	{ name ".start", NAME " MAX START", "When the longest " noun " began, by perf's clock.",   \
	  STATISTIC(delay, UNIT_INSTANT, STAT_START) },                                            \
	{ name ".end", NAME " MAX END", "When the longest " noun " ended.",                        \
	  STATISTIC(delay, UNIT_INSTANT, STAT_END) },                                              \
	{ name ".cpu", NAME " MAX CPU", "The CPU of the atom with the longest " noun ".",          \
	  STATISTIC(delay, UNIT_COUNT, STAT_CPU) },                                                \
	{ name ".task", NAME " MAX TASK", "The task that had the CPU before that atom.",           \
	  TEXT(get_max_task), .of_delay = (delay) }

static const struct column columns[] = {
	{ "class", "CLASS", "The kind of kernel work.", TEXT(get_class) },
	{ "name", "NAME", "The handler, vector, function, device or task.", TEXT(get_name),
	  .has_own = true },
	{ "number", "NUMBER", "The IRQ line, softirq vector or thread id.",
	  NUMBER(UNIT_COUNT, get_number) },
	{ "module", "MODULE", "The kernel module that the function is in.", TEXT(get_module) },
	{ "queue", "QUEUE", "The workqueue that the item ran on.", TEXT(get_queue) },
	{ "parent", "PARENT", "The work whose CPU time includes this one's.", TEXT(get_parent) },
	{ "cpus", "CPUS", "The CPUs that it ran on.", TEXT(get_cpus) },
	{ "task", "TASK", "The process that it took the CPU from (--by task).", TEXT(get_blame),
	  .needs = BY_TASK },
	{ "cgroup", "CGROUP", "The cgroup of that process (--by cgroup).", TEXT(get_blame),
	  .needs = BY_CGROUP },
	{ "source", "SOURCE", "The process or work that raised it (--by source).", TEXT(get_blame),
	  .needs = BY_SOURCE },
	{ "source-cgroup", "SOURCE CGROUP", "The cgroup that raised it (--by source-cgroup).",
	  TEXT(get_blame), .needs = BY_SOURCE_CGROUP },
	{ "source-stack", "SOURCE STACK", "The kernel stack that raised it (--by source-stack).",
	  TEXT(get_blame), .needs = BY_SOURCE_STACK },
	{ "count", "COUNT", "How many atoms finished.", NUMBER(UNIT_COUNT, get_count) },
	{ "rate", "COUNT/s", "How many atoms finished each second.", NUMBER(UNIT_SCALED, get_rate) },
	{ "cpu", "CPU TIME", "Time on a CPU, without interruptions or sleep.",
	  NUMBER(UNIT_NS, get_cpu_time), .has_own = true },
	{ "percent", "%CPU", "That time as a percentage of one CPU.",
	  NUMBER(UNIT_PERCENT, get_percent), .has_own = true },
	{ "cpu.avg", "CPU AVG", "The mean CPU time of an atom.", NUMBER(UNIT_NS, get_cpu_avg) },
	FIGURE_COLUMNS("run", "RUN", "run time", false),
	FIGURE_COLUMNS("delay", "DELAY", "delay", true),
	{ "unhandled", "UNHANDLED", "Interrupts that the handler said were not its own.",
	  NUMBER(UNIT_COUNT, get_extra), EXTRA(CLASS_IRQ, IRQ_UNHANDLED) },
	{ "ksoftirqd", "KSOFTIRQD", "The part of a softirq's CPU time that ran in ksoftirqd.",
	  NUMBER(UNIT_NS, get_extra), EXTRA(CLASS_SOFTIRQ, SOFTIRQ_THREADED_NS) },
	{ "packets", "PACKETS", "Packets that a device's polls took.",
	  NUMBER(UNIT_COUNT, get_extra), EXTRA(CLASS_NAPI, NAPI_PACKETS) },
	{ "packets-per-poll", "PKT/POLL", "The mean number of packets that one poll took.",
	  NUMBER(UNIT_RATIO, get_extra_each), EXTRA(CLASS_NAPI, NAPI_PACKETS) },
	{ "full-polls", "FULL POLLS", "Polls that used their whole budget.",
	  NUMBER(UNIT_COUNT, get_extra), EXTRA(CLASS_NAPI, NAPI_FULL_POLLS) },
	{ "cpi", "CPI", "Cycles for each instruction (--counters).", NUMBER(UNIT_RATIO, get_cpi),
	  .counted = true },
	{ "ipc", "IPC", "Instructions in each cycle (--counters).", NUMBER(UNIT_RATIO, get_ipc),
	  .counted = true },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(columns) + MAX_COUNTERS <= MAX_COLUMNS, "a layout can hold them all");

const struct column *column_at(size_t index)
{
	return index < ARRAY_SIZE(columns) ? &columns[index] : NULL;
}

struct column counter_column(const struct scope *scope, unsigned int index)
{
	static char headings[MAX_COUNTERS][MAX_HEADING_LEN];
	const char *name = scope->counters.items[index];
	char *heading = headings[index];

	/* From a saved file, the name may be anything. */
	snprintf(heading, MAX_HEADING_LEN, "%s", name);
	for (char *at = heading; *at; at++)
		*at = *at > ' ' && *at <= '~' ? (char)toupper(*at) : '?';

	return (struct column){ name,
				heading,
				"A performance counter.",
				NUMBER(UNIT_SCALED, get_counter),
				.argument = index,
				.counted = true };
}
