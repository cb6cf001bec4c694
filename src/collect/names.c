// SPDX-License-Identifier: GPL-2.0
#include "collect/names.h"

#include <string.h>

#include "collect/stacks.h"
#include "model/vectors.h"
#include "util/base.h"

/* A pattern for work_intern(), with the room that its texts point into. */
struct named_work {
	struct work work;
	char symbol[SYMBOL_LEN];
	char text[TEXT_LEN];
};

static void name_function(struct names *names, const struct name *name, struct named_work *to)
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

static void name_work(struct names *names, const struct name *name, struct named_work *to)
{
	to->work = (struct work){ .class = name->class, .name = OTHER_NAME, .number = NO_NUMBER };
	to->work.other = name->is_other;
	if (name->is_other)
		return;
	snprintf(to->text, sizeof(to->text), "%.*s", TEXT_LEN - 1, name->text);
	if (class_has(name->class, HAS_NUMBER))
		to->work.number = (int)name->number;
	to->work.is_local = name->class == CLASS_IPI && name->number;
	if (name->func)
		name_function(names, name, to);
	else if (class_has(name->class, IS_TASK) && !name->number)
		to->work.name = IDLE_NAME;
	else
		to->work.name = to->text[0] ? to->text : name_by_number(name);
}

/* Not for a parent, a source or a holder, which go by their names alone. */
static void name_device(struct names *names, const struct name *name, struct work *work)
{
	const struct device *device;

	if (!(CLASS_BIT(name->class) & LINE_CLASSES) || !name->text[0] ||
	    !(names->symbols.tracer->settings.shown & CLASS_BIT(name->class)))
		return;
	device = devices_find(&names->devices, work->number, work->name);
	work->device = device ? device->name : NULL;
	work->driver = device && device->driver[0] ? device->driver : NULL;
}

const struct work *names_work(struct names *names, const struct name *name)
{
	struct named_work named;

	name_work(names, name, &named);
	name_device(names, name, &named.work);
	return work_intern(&named.work);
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
	char paths[ROW_ACTORS][CGROUP_NAMES_LEN + sizeof("/...")];
	struct named_work source;
	char *stack;
};

static struct cgroup name_cgroup(const struct names *names, const struct actor *actor, char *path)
{
	const char *leaf = actor->cgroup_names, *end = leaf;
	char *at = stpcpy(path, actor->cgroup_cut ? "/..." : "");
	uint64_t device;

	if (!actor->cgroup_id)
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
	/* The root has the same id in both hierarchies, and the hooks give that of cgroup2. */
	device = actor->cgroup_is_v1 || !names->cgroup_devices.v2 ? names->cgroup_devices.v1
								  : names->cgroup_devices.v2;
	return (struct cgroup){ device, actor->cgroup_id, *path ? path : "/" };
}

static void name_source(struct names *names, const struct actor *source, struct blame *blame,
			struct blame_texts *texts)
{
	uint32_t wants = names->symbols.tracer->settings.source_wants;

	if ((wants & WANT_NAME) && source->is_work) {
		name_work(names, &source->work, &texts->source);
		blame->source.work =
			(struct work_ref){ source->work.class, texts->source.work.name };
	}
	blame->source.task = names_task(&source->task);
	blame->source_cgroup = name_cgroup(names, source, texts->paths[ROW_SOURCE]);
	if (wants & WANT_STACK)
		blame->source_stack = texts->stack = stacks_text(
			&names->symbols, &(struct raw_stack){ source->stack, STACK_FRAMES,
							      STACK_OF_HOOK, STACK_IS_FRESH });
}

const struct work *names_source(struct names *names, const struct actor *source)
{
	struct blame_texts texts = { .stack = NULL };
	struct work pattern = { 0 };
	const struct work *work;

	name_source(names, source, &pattern.blame, &texts);
	work = work_intern(&pattern);
	free(texts.stack);
	return work;
}

const struct work *names_holder(struct names *names, const struct holder *holder)
{
	struct raw_stack raw = { holder->stack, STACK_FRAMES,
				 holder->is_asleep ? STACK_OF_SLEEPER : STACK_OF_INTERRUPT,
				 holder->modules_freed };
	char *stack = holder->is_work ? stacks_inside(&names->symbols, &raw, holder->work.class)
				      : stacks_text(&names->symbols, &raw);
	struct work pattern = { .blame.source_stack = stack };
	struct named_work named;
	const struct work *work;

	if (holder->is_work) {
		name_work(names, &holder->work, &named);
		pattern.blame.source.work = (struct work_ref){ named.work.class, named.work.name };
	} else {
		pattern.blame.source.task = names_task(&holder->task);
	}
	work = work_intern(&pattern);
	free(stack);
	return work;
}

/* Under --tasks pid. A leader's row has the newer name, since a rename makes it a new row. */
static void name_after_process(struct named_work *to, const struct task_id *process)
{
	if (!process->pid || (int)process->pid == to->work.number)
		return;
	snprintf(to->text, sizeof(to->text), "%.*s", TASK_NAME_LEN - 1, process->comm);
	to->work.name = to->text[0] ? to->text : to->work.name;
	to->work.number = (int)process->pid;
}

const struct work *names_row(struct names *names, uint32_t row)
{
	const struct tracer *tracer = names->symbols.tracer;
	const struct row_info *info = &tracer->row_infos[row];
	bool split = tracer->settings.split & CLASS_BIT(info->name.class);
	struct blame_texts texts = { .stack = NULL };
	struct named_work own, parent;
	struct blame *blame = &own.work.blame;
	const struct work *work;

	name_work(names, &info->name, &own);
	name_device(names, &info->name, &own.work);
	name_after_process(&own, &info->process);
	if (info->is_part) {
		name_work(names, &tracer->row_infos[info->parent].name, &parent);
		own.work.parent =
			(struct work_ref){ parent.work.class,
					   info->name.is_other ? OTHER_NAME : parent.work.name };
	}
	blame->other = split && info->overflow;
	if (split && !info->overflow) {
		const struct actor *task = tracer_actor(tracer, row, ROW_TASK);

		blame->task = names_task(&task->task);
		blame->cgroup = name_cgroup(names, task, texts.paths[ROW_TASK]);
		name_source(names, tracer_actor(tracer, row, ROW_SOURCE), blame, &texts);
	}
	work = work_intern(&own.work);
	free(texts.stack);
	return work;
}
