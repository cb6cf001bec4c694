// SPDX-License-Identifier: GPL-2.0
#include "view/describe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model/container.h"
#include "util/base.h"
#include "util/text.h"
#include "view/units.h"

/* A row that sums works has no name, so it goes by what they share. */
static char *describe_sum(const struct work *work, const char *fallback)
{
	char *text = NULL;

	for_each_key(key, BY_SUMS)
		text = text ?: describe_value(work, key);
	return text ?: xstrdup(fallback);
}

char *describe_work(const struct work *work)
{
	char *text;

	if (!work->name)
		return describe_sum(work, "(all)");
	text = xstrdup(work->name);
	/* The number adds nothing to the name of a softirq, or of the idle task. */
	if (work->number != NO_NUMBER && work->class != CLASS_SOFTIRQ &&
	    (work->number || !class_has(work->class, IS_TASK)))
		text_append(&text, ":%d", work->number);
	if (work->module)
		text_append(&text, " [%s]", work->module);
	if (work->queue)
		text_append(&text, " (%s)", work->queue);
	if (work->is_local)
		text_append(&text, " (local)");
	return text;
}

char *describe_work_and_parent(const struct work *work)
{
	char *text = describe_work(work);

	if (work_is_part(work))
		text_append(&text, " in %s", work->parent.name);
	return text;
}

char *describe_as_perf(const struct work *work)
{
	const char *name = work->name ?: "";
	char *text;

	if (work->class == CLASS_IRQ)
		text = xstrdup(name);
	else if (work->class == CLASS_SOFTIRQ || work->class == CLASS_WORKQUEUE)
		text = xasprintf("(%c)%s", class_name(work->class)[0], name);
	else
		text = xasprintf("(%s)%s", class_name(work->class), name);
	if (work->number != NO_NUMBER)
		text_append(&text, ":%d", work->number);
	return text;
}

char *describe_task(const struct task *task)
{
	char text[COMM_LEN + 1 + NUMBER_LEN];
	char *end = mempcpy(text, task->comm, strnlen(task->comm, COMM_LEN));

	/* No printf(): timehist calls this twice for each line. */
	*end = task->pid ? ':' : '\0';
	format_fixed(end + 1, task->pid, 0);
	return task_is_known(task) ? xstrdup(text) : NULL;
}

char *describe_source(const struct source *source)
{
	if (!source->work.name)
		return describe_task(&source->task);
	return xasprintf("%s/%s", class_name(source->work.class), source->work.name);
}

char *describe_stack(const char *stack)
{
	char *text = NULL;
	int length;

	for_each_frame(frame, length, stack)
		text_append(&text, "%s%.*s", text ? " <- " : "", length, frame);
	return text;
}

char *describe_holder(const struct work *holder)
{
	return holder ? describe_source(&holder->blame.source) : NULL;
}

char *describe_holder_stack(const struct work *holder)
{
	return holder ? describe_stack(holder->blame.source_stack) : NULL;
}

char *describe_value(const struct work *work, const struct by_key *key)
{
	const struct cgroup *cgroup = key->type == VALUE_CGROUP ? work_value(work, key) : NULL;

	return cgroup_name(cgroup ? cgroup->path : NULL) ?: describe_exact_value(work, key);
}

char *describe_exact_value(const struct work *work, const struct by_key *key)
{
	const void *value = work_value(work, key);

	if (work->blame.other && (key->bit & BY_BLAME))
		return xstrdup(OTHER_NAME);
	switch (key->type) {
	case VALUE_NONE:
		break;
	case VALUE_TEXT:
		return xstrdup(*(const char *const *)value);
	case VALUE_STACK:
		return describe_stack(*(const char *const *)value);
	case VALUE_TASK:
		return describe_task(value);
	case VALUE_CGROUP:
		return xstrdup(((const struct cgroup *)value)->path);
	case VALUE_SOURCE:
		return describe_source(value);
	}
	return NULL;
}

const char *flight_state_name(enum flight_state state)
{
	return state == FLIGHT_RUNNING ? "running" : "pending";
}

char *describe_flight(const struct flight *flight)
{
	const struct work *work = flight->work;
	char *text = work->name ? describe_work(work) : describe_sum(work, class_name(work->class));

	if (flight->count > 1 || flight->count_at_least)
		text_append(&text, ", %s%" PRIu64 " of them, the oldest",
			    flight->count_at_least ? "at least " : "", flight->count);
	else
		text_append(&text, ",");
	text_append(&text, " for %s%s", flight->at_least ? "at least " : "",
		    format_ns(NUMBER_BUFFER, flight->age_ns));
	if (flight->cpu != NO_CPU)
		text_append(&text, ", on CPU %d", flight->cpu);
	if (task_is_known(&flight->thread))
		text_append(&text, ", %.*s%spid %d", COMM_LEN, flight->thread.comm,
			    flight->thread.comm[0] ? " " : "", flight->thread.pid);
	return text;
}

static char *list_losses(const struct losses *lost)
{
	char *text = NULL;

	for (const struct loss *loss = loss_table; loss->key; loss++) {
		uint64_t amount = loss_amount(lost, loss);
		bool is_time = loss->flags & LOSS_IS_TIME;

		if (amount)
			text_append(&text, "%s %s %s%s %s", text ? ";" : "Lost:",
				    is_time ? format_ns(NUMBER_BUFFER, amount)
					    : format_fixed(NUMBER_BUFFER, amount, 0),
				    loss->noun, is_time || amount == 1 ? "" : "s", loss->rest);
	}
	text_append(&text, text ? "." : "Nothing was lost.");
	return text;
}

char *describe_losses(const struct interval *interval)
{
	struct texts vectors = interval_untraced(interval);
	char *text = NULL;

	if (losses_any(&interval->lost) || !vectors.count)
		text = list_losses(&interval->lost);
	if (!vectors.count)
		return text;
	text_append(&text, "%sMissing:", text ? " " : "");
	for (size_t i = 0; i < vectors.count; i++)
		text_append(&text, "%s %s", i ? "," : "", vectors.items[i]);
	text_append(&text, " interrupts, which have no tracepoint; their time counts as that of "
			   "whatever they interrupted.");
	if (texts_has(&vectors, "HVS"))
		text_append(&text, " HVS is the timer tick on Hyper-V.");
	if (texts_has(&vectors, "HYP"))
		text_append(&text, " On Hyper-V, HYP may carry the timer tick.");
	texts_free(&vectors);
	return text;
}

char *describe_keys(const struct row *row, unsigned int by)
{
	char *text = xstrdup("");

	if (work_is_part(row->work))
		text_append(&text, " in %s", row->work->parent.name);
	if (row->cpu != ALL_CPUS)
		text_append(&text, ", CPU %d", row->cpu);
	for_each_key(key, by & BY_BLAME) {
		char *value = describe_value(row->work, key);

		if (value)
			text_append(&text, ", %s %s", key->name, value);
		free(value);
	}
	return text;
}

char *describe_filters(const struct scope *scope)
{
	char *cpus = cpus_format(&scope->cpus), *text = xstrdup("");

	if (*cpus)
		text_append(&text, " -C %s", cpus);
	for (size_t i = 0; i < scope->names.count; i++)
		text_append(&text, " -n '%s'", scope->names.items[i]);
	for (size_t i = 0; i < scope->nr_pids; i++)
		text_append(&text, i ? ",%d" : " -p %d", scope->pids[i]);
	if (scope->cgroup)
		text_append(&text, " --cgroup %s", scope->cgroup);
	free(cpus);
	return text;
}
