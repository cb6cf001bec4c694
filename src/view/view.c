// SPDX-License-Identifier: GPL-2.0
#include "view/view.h"

#include <stdlib.h>

#include "util/base.h"
#include "view/filter.h"

/* Items may sleep for a while in the ordinary way, but should never wait for long. */
#define STUCK_RUNNING_NS NS_PER_S
#define STUCK_PENDING_NS (100 * NS_PER_MS)

static bool passes(const struct scope *scope, bool every_cpu, const struct work *work, int cpu)
{
	return (every_cpu || scope_has_cpu(scope, cpu)) && filter_work(scope, work);
}

static void add_row(struct interval *to, const struct row *row)
{
	const struct work *work = work_under(row->work, to->scope.by);
	struct row *sum = interval_row(to, work, to->scope.by & BY_CPU ? row->cpu : ALL_CPUS);

	row_add(sum, row);
	if (work->device && !work->name && row->work->number != NO_NUMBER)
		*counts_at(&sum->lines, row->work->number) += row->count;
	if (!to->scope.delay) {
		figure_free(&sum->delay);
		profile_clear(sum->profile, PROFILE_DELAY);
	}
	work_release(work);
}

/* Work in flight keeps its name even when rows are summed: the reader must know what is stuck. */
static void add_flight(struct interval *to, const struct flight *flight)
{
	if (to->scope.delay || flight->state == FLIGHT_RUNNING)
		interval_add_flight(to, flight);
}

static int compare_ages(const void *left, const void *right)
{
	const struct flight *a = left, *b = right;

	return COMPARE(b->age_ns, a->age_ns);
}

static void add_load(struct load *load, enum work_class class, uint64_t ns)
{
	load->class_ns[class] += ns;
	load->work_ns += CLASS_BIT(class) & KERNEL_CLASSES ? ns : 0;
}

static int count_loads(const struct interval *interval)
{
	int count = 0;

	for (int cpu = 0; (cpu = cpus_next(&interval->online, cpu)) >= 0; cpu++)
		count = cpu + 1;
	for_each_row(row, interval)
		if (row->nr_shares)
			count = MAX(count, row->shares[row->nr_shares - 1].cpu + 1);
	return count;
}

static void sum_loads(struct view *view)
{
	uint64_t most_ns = 0;

	view->nr_loads = count_loads(&view->interval);
	view->loads = xcalloc(view->nr_loads, sizeof(*view->loads));
	for_each_row(row, &view->interval) {
		if (work_is_part(row->work))
			continue;
		add_load(&view->total, row->work->class, row->cpu_ns);
		for (size_t i = 0; i < row->nr_shares; i++)
			add_load(&view->loads[row->shares[i].cpu], row->work->class,
				 row->shares[i].cpu_ns);
	}
	for (int cpu = 0; cpu < view->nr_loads; cpu++) {
		if (view->loads[cpu].work_ns > most_ns) {
			most_ns = view->loads[cpu].work_ns;
			view->busiest_cpu = cpu;
		}
	}
}

void view_gather(struct view *view, const struct interval *interval, const struct scope *scope)
{
	bool every_cpu = !cpus_count(&scope->cpus);
	struct interval *to = &view->interval;

	*view = (struct view){ .busiest_cpu = NO_CPU };
	interval_add_header(to, interval);
	scope_copy(&to->scope, scope);
	to->scope.classes &= interval->scope.classes;
	to->scope.sampling = interval->scope.sampling;
	for_each_row(row, interval)
		if (passes(scope, every_cpu, row->work, row->cpu))
			add_row(to, row);
	for_each_row(row, to)
		if (row->profile)
			profile_fit(row->profile);
	for (size_t i = 0; i < interval->nr_flights; i++)
		if (passes(scope, every_cpu, interval->flights[i].work, interval->flights[i].cpu))
			add_flight(to, &interval->flights[i]);
	interval_join_flights(to);
	if (to->nr_flights)
		qsort(to->flights, to->nr_flights, sizeof(*to->flights), compare_ages);
	sum_loads(view);
	view->only_parts_or_tasks = to->nr_rows && !view->total.work_ns;
}

void view_free(struct view *view)
{
	interval_free(&view->interval);
	free(view->lines);
	free(view->loads);
	*view = (struct view){ .busiest_cpu = NO_CPU };
}

bool flight_is_stuck(const struct flight *flight)
{
	if (flight->state == FLIGHT_PENDING)
		return flight->age_ns >= STUCK_PENDING_NS;
	return flight->age_ns >= STUCK_RUNNING_NS && !class_has(flight->work->class, IS_TASK);
}

double view_percent(const struct view *view, uint64_t ns)
{
	uint64_t elapsed_ns = view->interval.elapsed_ns;

	return elapsed_ns ? 100.0 * (double)ns / (double)elapsed_ns : 0;
}
