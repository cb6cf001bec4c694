// SPDX-License-Identifier: GPL-2.0
#include "view/label.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"
#include "view/units.h"

char *label_work(const struct work *work)
{
	char *label;

	if (!work->name)
		return xstrdup(work->queue ?: "(all)");
	label = xstrdup(work->name);
	/* A softirq's name says it all, and so does the idle task's. */
	if (work->number != NO_NUMBER && work->class != CLASS_SOFTIRQ &&
	    (work->number || work->class != CLASS_SCHED))
		text_append(&label, ":%d", work->number);
	if (work->module)
		text_append(&label, " [%s]", work->module);
	if (work->queue)
		text_append(&label, " (%s)", work->queue);
	return label;
}

char *label_perf(const struct work *work)
{
	const char *name = work->name ?: "";
	char *label;

	if (work->class == CLASS_IRQ)
		label = xstrdup(name);
	else if (work->class == CLASS_SOFTIRQ || work->class == CLASS_WORKQUEUE)
		label = xasprintf("(%c)%s", class_name(work->class)[0], name);
	else
		label = xasprintf("(%s)%s", class_name(work->class), name);
	if (work->number != NO_NUMBER)
		text_append(&label, ":%d", work->number);
	return label;
}

char *label_task(const struct task *task)
{
	char label[COMM_LEN + 1 + NUMBER_LEN];
	char *end = mempcpy(label, task->comm, strnlen(task->comm, COMM_LEN));

	/* No printf(): timehist calls this twice for each line. */
	*end = task->pid ? ':' : '\0';
	format_fixed(end + 1, task->pid, 0);
	return task_is_known(task) ? xstrdup(label) : NULL;
}

char *label_source(const struct source *source)
{
	if (!source->work.name)
		return label_task(&source->task);
	return xasprintf("%s/%s", class_name(source->work.class), source->work.name);
}

char *label_stack(const char *stack)
{
	char *label = NULL;
	int length;

	for_each_frame(frame, length, stack)
		text_append(&label, "%s%.*s", label ? " <- " : "", length, frame);
	return label;
}

char *label_blame(const struct work *work, unsigned int key)
{
	const struct blame *blame = &work->blame;

	if (blame->other)
		return xstrdup(OTHER_NAME);
	switch (key) {
	case BY_TASK:
		return label_task(&blame->task);
	case BY_CGROUP:
		return xstrdup(blame->cgroup.path);
	case BY_SOURCE:
		return label_source(&blame->source);
	case BY_SOURCE_CGROUP:
		return xstrdup(blame->source_cgroup.path);
	default:
		return label_stack(blame->source_stack);
	}
}

const char *flight_state_name(enum flight_state state)
{
	return state == FLIGHT_RUNNING ? "running" : "pending";
}

char *label_flight(const struct flight *flight)
{
	const struct work *work = flight->work;
	char *label =
		work->name ? label_work(work) : xstrdup(work->queue ?: class_name(work->class));

	if (flight->count > 1 || flight->count_at_least)
		text_append(&label, ", %s%" PRIu64 " of them, the oldest",
			    flight->count_at_least ? "at least " : "", flight->count);
	else
		text_append(&label, ",");
	text_append(&label, " for %s%s", flight->at_least ? "at least " : "",
		    format_ns(NUMBER_BUFFER, flight->age_ns));
	if (flight->cpu != NO_CPU)
		text_append(&label, ", on CPU %d", flight->cpu);
	if (task_is_known(&flight->thread))
		text_append(&label, ", %.*s%spid %d", COMM_LEN, flight->thread.comm,
			    flight->thread.comm[0] ? " " : "", flight->thread.pid);
	return label;
}

char *label_losses(const struct losses *lost)
{
	char *label = NULL;

	for (const struct loss *loss = loss_table; loss->key; loss++) {
		uint64_t amount = loss_amount(lost, loss);
		bool is_time = loss->flags & LOSS_IS_TIME;

		if (amount)
			text_append(&label, "%s %s %s%s %s", label ? ";" : "Lost:",
				    is_time ? format_ns(NUMBER_BUFFER, amount)
					    : format_fixed(NUMBER_BUFFER, amount, 0),
				    loss->noun, is_time || amount == 1 ? "" : "s", loss->rest);
	}
	text_append(&label, label ? "." : "Nothing was lost.");
	return label;
}

char *label_missing(const struct interval *interval)
{
	struct texts vectors = interval_untraced(interval);
	char *label = NULL;

	if (losses_any(&interval->lost) || !vectors.count)
		label = label_losses(&interval->lost);
	if (!vectors.count)
		return label;
	text_append(&label, "%sMissing:", label ? " " : "");
	for (size_t i = 0; i < vectors.count; i++)
		text_append(&label, "%s %s", i ? "," : "", vectors.items[i]);
	text_append(&label, " interrupts, which have no tracepoint; their time counts as that of "
			    "whatever they interrupted.");
	if (texts_has(&vectors, "HVS"))
		text_append(&label, " HVS is the timer tick on Hyper-V.");
	if (texts_has(&vectors, "HYP"))
		text_append(&label, " On Hyper-V, HYP may carry the timer tick.");
	texts_free(&vectors);
	return label;
}

const char *by_name(size_t index)
{
	static const char *const names[] = { "cpu",	      "task",	      "cgroup", "source",
					     "source-cgroup", "source-stack", "class",	"queue" };

	return index < ARRAY_SIZE(names) ? names[index] : NULL;
}

unsigned int by_find(const char *name)
{
	for (size_t i = 0; by_name(i); i++)
		if (text_same_word(name, by_name(i)))
			return 1U << i;
	return 0;
}
