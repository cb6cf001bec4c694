// SPDX-License-Identifier: GPL-2.0
#include "why/words.h"

#include <stdarg.h>
#include <stdlib.h>

#include "model/vectors.h"
#include "util/text.h"
#include "view/describe.h"

#define FRAMES_SHOWN 4

#define SAFE_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@,+"

/* What one work of each class is, and what a CPU is doing while it runs one. */
static const struct {
	const char *noun;
	const char *activity;
} class_words[NR_CLASSES] = {
	[CLASS_IRQ] = { "interrupt", "handling a device's interrupts" },
	[CLASS_SOFTIRQ] = { "softirq", "finishing what interrupts began" },
	[CLASS_WORKQUEUE] = { "background job", "on a background job in a kworker" },
	[CLASS_IRQ_THREAD] = { "interrupt thread", "handling a device's interrupts in a thread" },
	[CLASS_KTHREAD] = { "background job", "on a background job in a kernel thread" },
	[CLASS_THREAD] = { "kernel thread", "in a kernel thread" },
	[CLASS_TIMER] = { "timer", "running a timer" },
	[CLASS_HRTIMER] = { "timer", "running a timer" },
	[CLASS_TASKLET] = { "driver callback", "running a driver's callback" },
	[CLASS_NAPI] = { "network queue", "taking packets from a device" },
	[CLASS_IPI] = { "cross-CPU call", "running calls that other CPUs asked for" },
	[CLASS_NMI] = { "non-maskable interrupt", "handling non-maskable interrupts" },
	[CLASS_SCHED] = { "task", "running a task" },
};

PRINTF_LIKE(2) static char *append(char *buffer, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;

	va_start(args, format);
	vsnprintf(buffer + used, PHRASE_LEN - used, format, args);
	va_end(args);
	return buffer;
}

static char *append_and_free(char *buffer, char *text)
{
	append(buffer, "%s", text ?: "");
	free(text);
	return buffer;
}

char *phrase_share(char *buffer, double fraction)
{
	if (fraction < 0.0995)
		snprintf(buffer, NUMBER_LEN, "%.8s %%",
			 format_percent(NUMBER_BUFFER, 100 * fraction));
	else
		snprintf(buffer, NUMBER_LEN, "%.0f %%", 100 * fraction);
	return buffer;
}

char *phrase_on_cpu(char *buffer, int cpu)
{
	if (cpu != NO_CPU)
		snprintf(buffer, NUMBER_LEN, " on CPU %d", cpu);
	return buffer;
}

/* A queue's name and a vector's number mean nothing to most readers. */
static char *append_name(char *buffer, const struct work *work)
{
	struct work shown = *work;

	shown.queue = NULL;
	if (vector_words(work))
		shown.number = NO_NUMBER;
	return append_and_free(buffer, describe_work(&shown));
}

char *phrase_activity(char *buffer, const struct work *work)
{
	append(buffer, "%s (%s ", vector_words(work) ?: class_words[work->class].activity,
	       class_name(work->class));
	return append(append_name(buffer, work), ")");
}

char *phrase_work(char *buffer, const struct work *work)
{
	append_name(append(buffer, "the %s ", class_words[work->class].noun), work);
	return vector_words(work) ? append(buffer, " (%s)", vector_words(work)) : buffer;
}

char *phrase_actor(char *buffer, const struct evidence *evidence, const struct blame *blame)
{
	const struct source *source = &blame->source;
	const struct row *group = source->work.name ? NULL : group_of_source(evidence, source);
	char *cgroup;

	if (group && group->work->class == CLASS_THREAD)
		return phrase_work(buffer, group->work);
	if (source->work.name)
		return phrase_work(buffer, &(struct work){ source->work.class, source->work.name,
							   .number = NO_NUMBER });
	append(buffer, source->task.pid ? "the process " : "processes");
	if (!source->task.pid && task_is_known(&source->task))
		append(buffer, " named ");
	append_and_free(buffer, describe_task(&source->task));
	cgroup =
		describe_value(&(struct work){ .blame = *blame }, &by_keys[BY_INDEX_SOURCE_CGROUP]);
	if (cgroup && strcmp(blame->source_cgroup.path, "/") != 0)
		append(buffer, " in the cgroup %s", cgroup);
	free(cgroup);
	return buffer;
}

char *phrase_stack(char *buffer, const char *stack)
{
	int length, shown = 0;

	for_each_frame(frame, length, stack)
		if (*frame != '(' && shown++ < FRAMES_SHOWN)
			append(buffer, "%s%.*s", *buffer ? " <- " : "", length, frame);
	return buffer;
}

/* Any user can choose a task's name, and the command is likely to be pasted into a root shell. */
static void append_quoted(char **command, const char *option, const char *word)
{
	if (*word && !word[strspn(word, SAFE_IN_SHELL)]) {
		text_append(command, " %s %s", option, word);
		return;
	}
	text_append(command, " %s '", option);
	for (; *word; word++)
		text_append(command, *word == '\'' ? "'\\''" : "%c", *word);
	text_append(command, "'");
}

char *next_command(const struct evidence *evidence, const char *start, const struct work *work,
		   int cpu)
{
	const struct scope *scope = &evidence->report->scope;
	char *command = xasprintf("kworkbpf %s", start);

	if (work && !class_has(work->class, IS_DEFAULT))
		text_append(&command, " -k %s", class_name(work->class));
	if (work)
		append_quoted(&command, "-n", work->name);
	if (cpu != NO_CPU)
		text_append(&command, " -C %d", cpu);
	for (size_t i = 0; i < scope->nr_pids; i++)
		text_append(&command, i ? ",%d" : " -p %d", scope->pids[i]);
	if (scope->cgroup)
		append_quoted(&command, "--cgroup", scope->cgroup);
	text_append(&command, " -d 10");
	return command;
}
