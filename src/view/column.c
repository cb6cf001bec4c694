// SPDX-License-Identifier: GPL-2.0
#include "view/column.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/container.h"
#include "util/base.h"
#include "view/describe.h"
#include "view/kernel_counts.h"

#define MAX_HEADING_LEN 32

static char *get_class(const struct cell *cell)
{
	const struct work *work = cell->row->work;

	return work->has_many_classes ? NULL : xstrdup(class_name(work->class));
}

static char *get_name(const struct cell *cell)
{
	return xstrdup(cell->row->work->name);
}

static char *get_full_name(const struct cell *cell)
{
	return describe_work_and_parent(cell->row->work);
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
	return describe_source(&(struct source){ .work = cell->row->work->parent });
}

static char *get_cpus(const struct cell *cell)
{
	struct cpu_set set = { 0 };

	for (size_t i = 0; i < cell->row->nr_shares; i++)
		cpus_add(&set, cell->row->shares[i].cpu);
	return cell->row->nr_shares ? cpus_format(&set) : NULL;
}

static char *get_key(const struct cell *cell)
{
	return describe_exact_value(cell->row->work, by_next(cell->column->needs, NULL));
}

static char *get_key_for_people(const struct cell *cell)
{
	return describe_value(cell->row->work, by_next(cell->column->needs, NULL));
}

static char *get_cgroup_name(const struct cell *cell)
{
	const struct cgroup *cgroup =
		work_value(cell->row->work, by_next(cell->column->needs, NULL));

	return cgroup_name(cgroup->path);
}

static char *get_device(const struct cell *cell)
{
	return xstrdup(cell->row->work->device);
}

static char *get_driver(const struct cell *cell)
{
	return xstrdup(cell->row->work->driver);
}

static long double get_local(const struct cell *cell)
{
	const struct work *work = cell->row->work;

	return work->name && !work->other ? (long double)work->is_local : NAN;
}

static long double ratio(long double a, long double b)
{
	return b > 0 ? a / b : NAN;
}

static long double get_count(const struct cell *cell)
{
	return cell->row->count;
}

static long double get_nr_lines(const struct cell *cell)
{
	return cell->row->work->device && cell->row->lines.length
		       ? (long double)cell->row->lines.length
		       : NAN;
}

static long double get_line_share(const struct cell *cell)
{
	uint64_t most = 0;

	for_each_count(line, &cell->row->lines)
		most = MAX(most, line->count);
	return cell->row->work->device && most ? ratio(100.0L * most, cell->row->count) : NAN;
}

static long double get_cpu_share(const struct cell *cell)
{
	uint64_t most = 0;

	for (size_t i = 0; i < cell->row->nr_shares; i++)
		most = MAX(most, cell->row->shares[i].count);
	return ratio(100.0L * most, cell->row->count);
}

static long double get_wakeups(const struct cell *cell)
{
	const struct work *work = cell->row->work;

	if (!cell->view->interval.has_wakeups || work->has_many_classes ||
	    !class_has(work->class, COUNTS_WAKEUPS))
		return NAN;
	return cell->row->extras[IDLE_WAKEUPS];
}

static long double get_softnet(const struct cell *cell)
{
	const struct interval *interval = &cell->view->interval;

	if (!row_has_softnet(interval, cell->row))
		return NAN;
	return softnet_count(interval, cell->column->argument, cell->row->cpu);
}

static long double get_rate(const struct cell *cell)
{
	return ratio(get_count(cell) * NS_PER_S, cell->view->interval.elapsed_ns);
}

static long double get_cpu_time(const struct cell *cell)
{
	return row_has_cpu_time(cell->row) ? (long double)cell->row->cpu_ns : NAN;
}

static long double get_percent(const struct cell *cell)
{
	return row_has_cpu_time(cell->row) ? view_percent(cell->view, cell->row->cpu_ns) : NAN;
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
	return cell->column->flags & COLUMN_OF_DELAY ? &cell->row->delay : &cell->row->run;
}

static long double get_statistic(const struct cell *cell)
{
	const struct figure *figure = figure_of(cell);
	/* Instants are saved in microseconds. Round now, so that a saved report agrees. */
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
	return figure_of(cell)->count ? describe_task(&figure_of(cell)->max.task) : NULL;
}

static char *get_holder(const struct cell *cell)
{
	return describe_holder(cell->row->delay.max.holder);
}

static char *get_holder_stack(const struct cell *cell)
{
	return describe_holder_stack(cell->row->delay.max.holder);
}

static char *get_holder_place(const struct cell *cell)
{
	char *stack = get_holder_stack(cell), *text = stack ? xasprintf("in %s", stack) : NULL;

	free(stack);
	return text;
}

static long double get_extra(const struct cell *cell)
{
	return cell->row->extras[cell->column->argument];
}

static long double get_extra_mean(const struct cell *cell)
{
	return ratio(get_extra(cell), cell->row->count);
}

static long double counter_value(const struct row *row, int index)
{
	const struct counter *counter =
		index >= 0 && row->counters ? &row->counters->of[index] : NULL;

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
#define STATISTIC(figure, in, which) \
	NUMBER(in, get_statistic), .flags = (figure), .argument = (which)
#define DURATION(figure, which) STATISTIC((figure) | COLUMN_IS_DURATION, UNIT_NS, which)
#define EXTRA_UNIT(flags) \
	((flags)&EXTRA_IS_TIME ? UNIT_NS : (flags)&EXTRA_IS_MEAN ? UNIT_RATIO : UNIT_COUNT)
#define EXTRA(class, slot, flags)                                                      \
	NUMBER(EXTRA_UNIT(flags), (flags)&EXTRA_IS_MEAN ? get_extra_mean : get_extra), \
		.classes = CLASS_BIT(class), .argument = (slot)

static const struct column columns[NR_COLUMNS] = {
#define COLUMN(constant, ...) { COL_##constant, __VA_ARGS__ },
#include "view/column_table.h"
#undef COLUMN
};

_Static_assert(NR_COLUMNS + MAX_COUNTERS <= MAX_COLUMNS, "a layout can hold them all");

const struct column *column_at(size_t id)
{
	return id < NR_COLUMNS ? &columns[id] : NULL;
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

	return (struct column){
		.id = NR_COLUMNS + index,
		.name = name,
		.heading = heading,
		.help = "A performance counter.",
		NUMBER(UNIT_SCALED, get_counter),
		.flags = COLUMN_OF_COUNTER,
		.argument = index,
	};
}

bool column_available(const struct column *column, const struct scope *scope)
{
	if (column->flags & COLUMN_OF_IPC)
		return counter_find(scope, "cycles") >= 0 &&
		       counter_find(scope, "instructions") >= 0;
	return !(column->needs & ~scope->by) &&
	       (scope->delay || !(column->flags & COLUMN_OF_DELAY));
}

int column_check(const struct column *column, const struct scope *scope)
{
	if (column_available(column, scope))
		return 0;
	if (column->needs)
		return log_fail(-EINVAL, "column '%s' needs --by %s", column->name,
				by_next(column->needs, NULL)->name);
	if (column->flags & COLUMN_OF_DELAY)
		return log_fail(-EINVAL, "column '%s' needs delays, which --no-delay turns off",
				column->name);
	return log_fail(-EINVAL, "column '%s' needs --counters=cycles,instructions", column->name);
}
