// SPDX-License-Identifier: GPL-2.0
#include "collect/names.h"

#include <string.h>

#include "model/vectors.h"
#include "util/base.h"

#define IDLE_NAME "idle"

/* A pattern for work_intern(), with the room that its texts point into. */
struct spelling {
	struct work work;
	char symbol[SYMBOL_LEN];
	char text[TEXT_LEN];
};

static void spell_function(struct names *names, const struct name *name, struct spelling *to)
{
	char *module;

	snprintf(to->symbol, sizeof(to->symbol), "%.*s", SYMBOL_LEN - 1,
		 name->symbol[0] ? name->symbol : symbols_function(&names->symbols, name->func));
	module = strstr(to->symbol, " [");
	if (module) {
		*module = '\0';
		module += 2;
		module[strcspn(module, " ]")] = '\0';
	}
	/* Compilers add suffixes such as .llvm.1234 or .cfi_jt, which differ between builds. */
	to->symbol[strcspn(to->symbol, ".")] = '\0';
	to->work.name = to->symbol;
	to->work.module = module;
	to->work.queue = to->text[0] ? to->text : NULL;
}

/* The name of a work that has no text. */
static const char *name_by_number(const struct name *name)
{
	switch (name->class) {
	case CLASS_SOFTIRQ:
		return vector_name(CLASS_SOFTIRQ, name->number) ?: "(unnamed)";
	case CLASS_IRQ:
		return vector_name(CLASS_IRQ, name->number) ?: "spurious_apic";
	case CLASS_NAPI:
		return name->number ? "(unnamed)" : "backlog";
	default:
		return "(unnamed)";
	}
}

static void spell(struct names *names, const struct name *name, struct spelling *to)
{
	to->work = (struct work){ .class = name->class, .name = OTHER_NAME, .number = NO_NUMBER };
	to->work.other = name->is_other;
	if (name->is_other)
		return;
	snprintf(to->text, sizeof(to->text), "%.*s", TEXT_LEN - 1, name->text);
	if (class_has(name->class, HAS_NUMBER))
		to->work.number = (int)name->number;
	if (name->func)
		spell_function(names, name, to);
	else if (class_has(name->class, IS_TASK) && !name->number)
		to->work.name = IDLE_NAME;
	else
		to->work.name = to->text[0] ? to->text : name_by_number(name);
}

const struct work *names_work(struct names *names, const struct name *name)
{
	struct spelling spelling;

	spell(names, name, &spelling);
	return work_intern(&spelling.work);
}

struct task names_task(const struct task_id *id)
{
	struct task task = { .pid = (int)id->pid };

	if (!id->pid && id->comm[0])
		strcpy(task.comm, IDLE_NAME);
	else
		memcpy(task.comm, id->comm, strnlen(id->comm, COMM_LEN - 1));
	return task;
}

/* The room that a blame's texts point into. */
struct blame_texts {
	char paths[ROW_PARTIES][CGROUP_NAMES_LEN + sizeof("/...")];
	struct spelling source;
	char *stack;
};

static struct cgroup spell_cgroup(const struct names *names, const struct party *party, char *path)
{
	const char *leaf = party->cgroup_names, *end = leaf;
	char *at = stpcpy(path, party->cgroup_cut ? "/..." : "");

	if (!party->cgroup_id)
		return (struct cgroup){ 0 };
	while (end < leaf + CGROUP_NAMES_LEN && *end)
		end += strnlen(end, leaf + CGROUP_NAMES_LEN - 1 - end) + 1;
	while (end > leaf) {
		const char *start = end - 1;

		while (start > leaf && start[-1])
			start--;
		at += sprintf(at, "/%.*s", (int)(end - 1 - start), start);
		end = start;
	}
	return (struct cgroup){ names->cgroup_dev, party->cgroup_id, *path ? path : "/" };
}

static void spell_source(struct names *names, const struct party *source, struct blame *blame,
			 struct blame_texts *texts)
{
	uint32_t wants = names->symbols.tracer->settings.source_wants;

	if ((wants & WANT_NAME) && source->is_work) {
		spell(names, &source->work, &texts->source);
		blame->source.work =
			(struct work_ref){ source->work.class, texts->source.work.name };
	}
	blame->source.task = names_task(&source->task);
	blame->source_cgroup = spell_cgroup(names, source, texts->paths[ROW_SOURCE]);
	if (wants & WANT_STACK)
		blame->source_stack = texts->stack = symbols_stack(&names->symbols, source->stack);
}

const struct work *names_source(struct names *names, const struct party *source)
{
	struct blame_texts texts = { .stack = NULL };
	struct work pattern = { 0 };
	const struct work *work;

	spell_source(names, source, &pattern.blame, &texts);
	work = work_intern(&pattern);
	free(texts.stack);
	return work;
}

const struct work *names_row(struct names *names, uint32_t row)
{
	const struct tracer *tracer = names->symbols.tracer;
	const struct label *label = &tracer->labels[row];
	bool split = tracer->settings.split & CLASS_BIT(label->name.class);
	struct blame_texts texts = { .stack = NULL };
	struct spelling own, parent;
	struct blame *blame = &own.work.blame;
	const struct work *work;

	spell(names, &label->name, &own);
	if (label->is_part) {
		spell(names, &tracer->labels[label->parent].name, &parent);
		own.work.parent =
			(struct work_ref){ parent.work.class,
					   label->name.is_other ? OTHER_NAME : parent.work.name };
	}
	blame->other = split && label->overflow;
	if (split && !label->overflow) {
		const struct party *task = tracer_party(tracer, row, ROW_TASK);

		blame->task = names_task(&task->task);
		blame->cgroup = spell_cgroup(names, task, texts.paths[ROW_TASK]);
		spell_source(names, tracer_party(tracer, row, ROW_SOURCE), blame, &texts);
	}
	work = work_intern(&own.work);
	free(texts.stack);
	return work;
}
