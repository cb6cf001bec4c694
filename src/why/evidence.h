/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report, arranged for the questions that the rules ask of it.
 *
 * A group is the sum of the rows that have one class, name and parent: a work on every CPU and
 * under every split, or all the threads of one name. Holders and sources are named that way too.
 */
#pragma once

#include "view/view.h"
#include "why/limits.h"

struct evidence {
	const struct view *view;
	const struct interval *report;
	struct view groups; /* its lines have the most CPU time first */
	bool focused;	    /* -C, -p or --cgroup asks what disturbs something in particular */
	bool of_tasks;	    /* -p or --cgroup */
};

/* The view must outlive the evidence. */
void evidence_gather(struct evidence *evidence, const struct view *view);
void evidence_free(struct evidence *evidence);

/* Whether a fraction, a rate or a time in nanoseconds reaches a limit that is in force. */
bool reaches(const struct evidence *evidence, enum limit limit, double value);

/* How many times the limit for the whole machine it is. Findings are ranked by this. */
double times_limit(enum limit limit, double value);

/* The same for a rate, which can be a thousand times its limit and cost little: its logarithm. */
double count_score(enum limit limit, double rate);

double fraction_of_run(const struct evidence *evidence, uint64_t ns);
double per_second(const struct evidence *evidence, uint64_t count);

bool same_group(const struct work *a, const struct work *b);
bool is_work_named(const struct work *work, const struct source *source);

/* The work that stands for this one's group, with a reference for the caller. */
const struct work *group_key(const struct work *work);

/* These give NULL if there is none. A source that is a part gives the work that called it. */
const struct row *group_of(const struct evidence *evidence, const struct work *work);
const struct row *group_of_source(const struct evidence *evidence, const struct source *source);
const struct row *largest_part(const struct evidence *evidence, const struct work *work);

/* The group's row with the most CPU time, whose work has a number, a module and a queue. */
const struct work *group_example(const struct evidence *evidence, const struct work *work);

/* A row's share with the most CPU time, leaving out this CPU. Its cpu is NO_CPU if none is left. */
struct cpu_share busiest_share(const struct row *row, int except_cpu);

/*
 * Whether a group's CPU time and its count are of the same atoms. Under -p or --cgroup, a work that
 * sleeps also has CPU time from atoms that entered on another task.
 */
bool has_whole_atoms(const struct evidence *evidence, const struct row *group);

/* kworkbpf itself, whose cost and start-up are no trouble of the machine's. */
bool is_tracer(const struct task *task);
bool is_idle_task(const struct task *task);

/* A row's CPU time less what was sampled in the tracer's hooks. */
uint64_t own_cpu_ns(const struct row *row);

/* Whether a stack was caught running kernel code, and is not a mark such as "(user)". */
bool is_kernel_stack(const char *stack);
