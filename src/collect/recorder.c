// SPDX-License-Identifier: GPL-2.0
#include "collect/recorder.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "collect/stacks.h"
#include "util/base.h"

/* A storm of slow atoms gets a few percent of a CPU. A burst can use what a calm has saved. */
#define NS_PER_CREDIT 5000
#define MAX_CREDIT 400000
#define COST_OF_ATOM 100

void recorder_open(struct recorder *recorder, struct row_reader *reader,
		   const struct collect_config *config)
{
	const struct tracer *tracer = reader->tracer;
	size_t length = tracer->settings.log_length;

	*recorder = (struct recorder){ .reader = reader,
				       .scope = config->scope,
				       .filter = config->filter };
	if (!length)
		return;
	recorder->logs = xcalloc(tracer->settings.nr_cpus, sizeof(*recorder->logs));
	for (size_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++)
		recorder->logs[cpu] = (struct cpu_log){
			.cpu = tracer_cpu(tracer, cpu),
			.records = &tracer->records[cpu * length],
			.stacks = &tracer->recorded_stacks[cpu * length / RECORDS_PER_STACK],
			.length = length,
		};
	/* A command that we start must not inherit the priority. */
	recorder->sets_priority = sched_getscheduler(0) == SCHED_OTHER &&
				  !getpriority(PRIO_PROCESS, 0) &&
				  !sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK,
						      &(struct sched_param){ 0 });
	recorder_set_urgent(recorder, true);
}

/* Without CAP_SYS_NICE this fails, and more of the past is then "(not recorded)". */
void recorder_set_urgent(const struct recorder *recorder, bool is_urgent)
{
	if (recorder->sets_priority)
		setpriority(PRIO_PROCESS, 0, is_urgent ? PRIO_MIN : 0);
}

void recorder_close(struct recorder *recorder)
{
	free(recorder->logs);
}

void recorder_earn_credit(struct recorder *recorder)
{
	uint64_t now_ns = tracer_now_ns(recorder->reader->tracer);
	int64_t earned = (int64_t)((now_ns - recorder->credited_ns) / NS_PER_CREDIT);

	recorder->credit = MIN(recorder->credit + earned, MAX_CREDIT);
	recorder->credited_ns = now_ns;
}

bool recorder_has_credit(const struct recorder *recorder)
{
	return recorder->logs && recorder->credit > 0;
}

/* Row 0 has the sampler's own interrupts. Any other may have gone to another work since. */
static struct work_ref name_row(void *context, uint32_t row, uint64_t ns)
{
	struct row_reader *reader = context;
	const struct row_state *state = row ? row_reader_state(reader, row) : NULL;

	if (!row)
		return (struct work_ref){ CLASS_IRQ, IN_TRACER };
	if (!state || reader->tracer->row_infos[row].since_ns > ns)
		return (struct work_ref){ 0 };
	return (struct work_ref){ state->work->class, state->work->name };
}

static char *name_stack(void *context, const struct recorded_stack *stack, const struct source *who)
{
	struct raw_stack raw = { stack->frames, RECORDED_FRAMES, stacks_origin(stack->kind),
				 stack->modules_freed };

	return stacks_of_kind(&((struct row_reader *)context)->names->symbols, &raw, stack->kind,
			      who->work.name ? who->work.class : CLASS_SCHED);
}

static bool is_wanted(const struct recorder *recorder, const struct row_state *state)
{
	return scope_has_cpu(recorder->scope, state->cpu) &&
	       (!recorder->filter || recorder->filter(recorder->scope, state->work));
}

/* Users compare instants with their own clock, which in a time namespace is not the kernel's. */
static void shift_excerpt(struct excerpt *excerpt, uint64_t offset_ns)
{
	excerpt->start_ns = (excerpt->start_ns + offset_ns) / NS_PER_US * NS_PER_US;
	excerpt->end_ns += offset_ns;
	excerpt->entry_ns += offset_ns;
	for (size_t i = 0; i < excerpt->nr_slices; i++) {
		excerpt->slices[i].start_ns += offset_ns;
		excerpt->slices[i].end_ns += offset_ns;
	}
}

struct explanation recorder_explain(struct recorder *recorder, const struct slow_atom *slow)
{
	const struct row_state *state = row_reader_state(recorder->reader, slow->row);
	const struct tracer *tracer = recorder->reader->tracer;
	struct past past = { .logs = recorder->logs,
			     .nr_cpus = (int)tracer->settings.nr_cpus,
			     .names = { name_row, name_stack, recorder->reader },
			     .cost = COST_OF_ATOM,
			     .max_cost = MAX_CREDIT };
	struct explained_atom atom = { .times = slow };
	struct explanation explanation = { 0 };

	if (!state || !is_wanted(recorder, state))
		return explanation;
	atom.cpu = state->cpu;
	atom.is_task = class_has(state->work->class, IS_TASK);
	atom.is_part = work_is_part(state->work);
	atom.waits_for_thread =
		atom.is_task || (!atom.is_part && class_has(state->work->class, HAS_OWN_THREADS));
	explain_set_window(&past, slow, tracer->since_ns, tracer_now_ns(tracer));
	explanation = explain_atom(&past, &atom);
	shift_excerpt(explanation.excerpt, tracer->clock_offset_ns);
	recorder->credit -= (int64_t)past.cost;
	past_free(&past);
	return explanation;
}
