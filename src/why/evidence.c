// SPDX-License-Identifier: GPL-2.0
#include "why/evidence.h"

#include <math.h>
#include <string.h>

#include "view/sort.h"

#define LIMIT_ROW(name, unit, whole, focused) { (whole) * (unit), (focused) * (unit) },

static const double limits[NR_LIMITS][2] = { WHY_LIMITS(LIMIT_ROW) };

bool reaches(const struct evidence *evidence, enum limit limit, double value)
{
	double least = limits[limit][evidence->focused];

	return least > 0 && value >= least;
}

double times_limit(enum limit limit, double value)
{
	return value / (limits[limit][false] ?: limits[limit][true]);
}

double count_score(enum limit limit, double rate)
{
	return 1 + log10(MAX(times_limit(limit, rate), 1));
}

double fraction_of_run(const struct evidence *evidence, uint64_t ns)
{
	return view_percent(evidence->view, ns) / 100;
}

double per_second(const struct evidence *evidence, uint64_t count)
{
	return fraction_of_run(evidence, count) * NS_PER_S;
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool same_group(const struct work *a, const struct work *b)
{
	return a->class == b->class && same_text(a->name, b->name) &&
	       same_text(a->parent.name, b->parent.name);
}

/* A thread may be named as a work or as a task. */
bool is_work_named(const struct work *work, const struct source *source)
{
	if (source->work.name)
		return work->class == source->work.class &&
		       same_text(work->name, source->work.name);
	return class_has(work->class, IS_TASK) && task_is_known(&source->task) &&
	       !strncmp(work->name, source->task.comm, COMM_LEN);
}

const struct work *group_key(const struct work *work)
{
	return work_intern(&(struct work){ work->class, work->name, .number = NO_NUMBER,
					   .parent = work->parent });
}

void evidence_gather(struct evidence *evidence, const struct view *view)
{
	const struct scope *scope = &view->interval.scope;
	struct interval *groups = &evidence->groups.interval;

	*evidence = (struct evidence){ .view = view, .report = &view->interval };
	evidence->of_tasks = scope->nr_pids || scope->cgroup;
	evidence->focused = evidence->of_tasks || cpus_count(&scope->cpus);
	for_each_row(row, evidence->report) {
		const struct work *key = group_key(row->work);

		if (key->name)
			row_add(interval_row(groups, key, ALL_CPUS), row);
		work_release(key);
	}
	for_each_row(group, groups)
		if (group->profile)
			profile_fit(group->profile);
	view_sort(&evidence->groups, NULL);
}

void evidence_free(struct evidence *evidence)
{
	view_free(&evidence->groups);
}

const struct row *group_of(const struct evidence *evidence, const struct work *work)
{
	const struct work *key = group_key(work);
	const struct row *group = interval_find(&evidence->groups.interval, key, ALL_CPUS);

	work_release(key);
	return group;
}

const struct row *group_of_source(const struct evidence *evidence, const struct source *source)
{
	const struct row *best = NULL;

	for_each_row(group, &evidence->groups.interval)
		if (is_work_named(group->work, source) && (!best || group->cpu_ns > best->cpu_ns))
			best = group;
	if (!best || !work_is_part(best->work))
		return best;
	return group_of(evidence, &(struct work){ .class = best->work->parent.class,
						  .name = best->work->parent.name });
}

const struct row *largest_part(const struct evidence *evidence, const struct work *work)
{
	const struct row *best = NULL;

	for_each_row(group, &evidence->groups.interval)
		if (work_is_part(group->work) &&
		    is_work_named(work, &(struct source){ .work = group->work->parent }) &&
		    (!best || group->cpu_ns > best->cpu_ns))
			best = group;
	return best;
}

const struct work *group_example(const struct evidence *evidence, const struct work *work)
{
	const struct row *best = NULL;

	for_each_row(row, evidence->report)
		if (same_group(row->work, work) && (!best || row->cpu_ns > best->cpu_ns))
			best = row;
	return best ? best->work : work;
}

struct cpu_share busiest_share(const struct row *row, int except_cpu)
{
	struct cpu_share best = { .cpu = NO_CPU };

	for (size_t i = 0; i < row->nr_shares; i++)
		if (row->shares[i].cpu != except_cpu &&
		    (best.cpu == NO_CPU || row->shares[i].cpu_ns > best.cpu_ns))
			best = row->shares[i];
	return best;
}

bool has_whole_atoms(const struct evidence *evidence, const struct row *group)
{
	return !evidence->of_tasks || !profile_width_ns(group->profile, PROFILE_SLEEP);
}

/* By its name, since a report's pids are the host's and getpid() may be a container's. */
bool is_tracer(const struct task *task)
{
	return !strcmp(task->comm, TRACER_COMM);
}

bool is_idle_task(const struct task *task)
{
	return !task->pid && !strcmp(task->comm, IDLE_NAME);
}

uint64_t own_cpu_ns(const struct row *row)
{
	uint64_t tracer_ns = 0;

	for_each_entry(entry, row->profile, PROFILE_CPU)
		if (entry->stack && !strncmp(entry->stack, IN_TRACER, strlen(IN_TRACER)))
			tracer_ns += entry->ns;
	return row->cpu_ns - MIN(tracer_ns, row->cpu_ns);
}

bool is_kernel_stack(const char *stack)
{
	return stack && *stack && *stack != '(';
}
