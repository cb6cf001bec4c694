// SPDX-License-Identifier: GPL-2.0
#include "format/json/work.h"

#include <stdlib.h>

#include "model/container.h"

bool ref_is_null(const void *ref)
{
	return !((const struct work_ref *)ref)->name;
}

bool task_is_null(const void *task)
{
	return !task_is_known(task);
}

static bool cgroup_is_null(const void *cgroup)
{
	return !((const struct cgroup *)cgroup)->path;
}

const struct field ref_fields[] = {
	{ "class", &class_codec, AT(work_ref, class), .required = true },
	{ "name", &text_codec, AT(work_ref, name), .required = true },
	{ 0 },
};

static bool is_named_other(UNUSED const struct coding *coding, UNUSED const struct field *field,
			   const void *work)
{
	return work_is_named_other(work);
}

/* The argument is a mask of the classes that have the key. */
static bool is_of_class(UNUSED const struct coding *coding, const struct field *field,
			const void *work)
{
	return field->argument & CLASS_BIT(((const struct work *)work)->class);
}

#define ONLY_FOR(classes) .present = is_of_class, .argument = (classes)

static const struct field work_fields[] = {
	{ "class", &class_codec, AT(work, class), .required = true },
	{ "name", &text_codec, AT(work, name) },
	{ "module", &text_codec, AT(work, module) },
	{ "number", &int_codec, AT(work, number) },
	{ "queue", &text_codec, AT(work, queue) },
	{ "parent", &object_codec, AT(work, parent), .members = ref_fields,
	  .is_null = ref_is_null },
	{ "device", &text_codec, AT(work, device), ONLY_FOR(LINE_CLASSES) },
	{ "driver", &text_codec, AT(work, driver), ONLY_FOR(LINE_CLASSES) },
	{ "local", &bool_codec, AT(work, is_local), ONLY_FOR(CLASS_BIT(CLASS_IPI)) },
	{ "overflow", &bool_codec, AT(work, other), .present = is_named_other },
	{ 0 },
};

WRITER(work)
{
	members_write(coding, work_fields, value);
}

READER(work)
{
	struct work *work = value;

	if (!fields_read(coding, work_fields, json, work))
		return false;
	/* Version 0.2.0 did not write the key. Its overflow rows have nothing but the name. */
	if (!json_object_object_get(json, "overflow"))
		work->other = work_is_named_other(work) && work->number == NO_NUMBER;
	return true;
}

CODEC(work, "an object");

static const struct field comm_field = { .argument = COMM_LEN };

/* A task may have set its comm to nothing, which is not the same as an unknown one. */
WRITER(comm)
{
	const struct task *task = value;

	if (task->pid && !task->comm[0])
		token_text(coding->out, "");
	else
		chars_codec.write(coding, &comm_field, task->comm);
}

READER(comm)
{
	return chars_codec.read(coding, &comm_field, json, ((struct task *)value)->comm);
}

CODEC(comm, "text");

/* The value is a task's first member, and so the task too. */
static bool pid_is_null(const void *value)
{
	const struct task *task = value;

	return !task->pid && strcmp(task->comm, IDLE_NAME) != 0;
}

/* Without its pid, a task that is really named "(other)" would look like an overflow row's. */
static bool looks_like_overflow(UNUSED const struct coding *coding,
				UNUSED const struct field *field, const void *value)
{
	const struct task *task = value;

	return !task->pid && !strcmp(task->comm, OTHER_NAME);
}

const struct field task_fields[] = {
	{ "pid", &int_codec, AT(task, pid), .is_null = pid_is_null },
	{ "comm", &comm_codec, .offset = 0 },
	{ "overflow", &constant_codec, .constant = "false", .present = looks_like_overflow },
	{ 0 },
};

static bool is_zero(const void *number)
{
	return !*(const uint64_t *)number;
}

WRITER(cgroup_name)
{
	char *name = cgroup_name(*(const char *const *)value);

	token_text(coding->out, name);
	free(name);
}

/* A name is kept only while a work has the path, so cgroup_names_read() reads it afterwards. */
static const struct codec cgroup_name_codec = { .write = cgroup_name_write };

void cgroup_names_read(struct json_object *row, const struct work *work, unsigned int by)
{
	for_each_key(key, by & (BY_CGROUP | BY_SOURCE_CGROUP)) {
		const struct cgroup *cgroup = work_value(work, key);
		struct container *container = container_find(cgroup->path);
		struct json_object *value = json_object_object_get(row, key->member);
		const char *name = read_text(json_object_object_get(value, "name"));

		if (container && name)
			container_set_name(container, name);
	}
}

static const struct field cgroup_fields[] = {
	{ "dev", &number_codec, AT(cgroup, dev), .is_null = is_zero },
	{ "inode", &number_codec, AT(cgroup, inode), .is_null = is_zero },
	{ "path", &text_codec, AT(cgroup, path) },
	{ "name", &cgroup_name_codec, AT(cgroup, path) },
	{ 0 },
};

static const struct field task_source_fields[] = {
	{ "kind", &constant_codec, .constant = "\"task\"" },
	{ NULL, &object_codec, AT(source, task), .members = task_fields },
	{ 0 },
};

static const struct field work_source_fields[] = {
	{ "kind", &constant_codec, .constant = "\"work\"" },
	{ NULL, &object_codec, AT(source, work), .members = ref_fields },
	{ 0 },
};

WRITER(source)
{
	const struct source *source = value;

	if (source->work.name)
		fields_write(coding, work_source_fields, source);
	else if (!task_is_null(&source->task))
		fields_write(coding, task_source_fields, source);
	else
		token_put(coding->out, "null");
}

static bool is_kind(struct json_object *source, const char *kind)
{
	const char *text = read_text(json_object_object_get(source, "kind"));

	return text && !strcmp(text, kind);
}

READER(source)
{
	if (is_kind(json, "work"))
		return fields_read(coding, work_source_fields, json, value);
	return is_kind(json, "task") && fields_read(coding, task_source_fields, json, value);
}

CODEC(source, "a source of kind task or work");

WRITER(holder)
{
	const struct work *holder = *(const struct work *const *)value;

	members_write(coding, field->members, holder ? &holder->blame : &(struct blame){ 0 });
}

READER(holder)
{
	struct work holder = { 0 };
	const struct blame *blame = &holder.blame;

	if (!fields_read(coding, field->members, json, &holder.blame))
		return false;
	if (blame->source.work.name || task_is_known(&blame->source.task) || blame->source_stack)
		*(const struct work **)value = work_intern(&holder);
	return true;
}

CODEC(holder, "an object");

#define OTHER "\"" OTHER_NAME "\""

/* How each type of a --by key's value is saved, and what stands for it in an overflow row. */
static const struct {
	struct field field;
	const char *other;
} value_types[] = {
	[VALUE_TEXT] = { { .codec = &text_codec }, OTHER },
	[VALUE_STACK] = { { .codec = &stack_codec }, "[" OTHER "]" },
	[VALUE_TASK] = { { .codec = &object_codec,
			   .members = task_fields,
			   .is_null = task_is_null },
			 "{\"pid\":null,\"comm\":" OTHER "}" },
	[VALUE_CGROUP] = { { .codec = &object_codec,
			     .members = cgroup_fields,
			     .is_null = cgroup_is_null },
			   "{\"dev\":null,\"inode\":null,\"path\":" OTHER ",\"name\":null}" },
	[VALUE_SOURCE] = { { .codec = &source_codec }, "{\"kind\":\"other\"}" },
};

static struct field field_of(const struct by_key *key)
{
	struct field field = value_types[key->type].field;

	field.key = key->member;
	field.offset = key->offset;
	return field;
}

WRITER(blame)
{
	const struct work *work = value;

	for_each_key(key, coding->scope->by & BY_BLAME) {
		if (work->blame.other) {
			token_key(coding->out, key->member);
			token_put(coding->out, value_types[key->type].other);
		} else {
			members_write(coding, (struct field[]){ field_of(key), { 0 } }, work);
		}
	}
}

static bool is_object_without(struct json_object *json, const char *key)
{
	return json_object_is_type(json, json_type_object) && !json_object_object_get(json, key);
}

static bool is_other(struct json_object *json)
{
	return read_text(json) && !strcmp(read_text(json), OTHER_NAME);
}

static bool is_only_other(struct json_object *stack)
{
	return json_object_is_type(stack, json_type_array) &&
	       json_object_array_length(stack) == 1 &&
	       is_other(json_object_array_get_idx(stack, 0));
}

/* Whether a key's value says that the row is an overflow row. */
static bool marks_overflow(const struct by_key *key, struct json_object *json, bool only_key)
{
	switch (key->type) {
	case VALUE_TASK:
		return is_object_without(json, "pid") && is_object_without(json, "overflow") &&
		       is_other(json_object_object_get(json, "comm"));
	case VALUE_CGROUP:
		return is_object_without(json, "inode") &&
		       is_other(json_object_object_get(json, "path"));
	case VALUE_SOURCE:
		return is_kind(json, "other");
	case VALUE_STACK:
		/* Beside other keys, it may be only the stack that found no room. */
		return only_key && is_only_other(json);
	default:
		return false;
	}
}

READER(blame)
{
	unsigned int keys = coding->scope->by & BY_BLAME;
	struct work *work = value;

	for_each_key(key, keys)
		work->blame.other |= marks_overflow(key, json_object_object_get(json, key->member),
						    keys == key->bit);
	for_each_key(key, work->blame.other ? 0 : keys)
		if (!fields_read(coding, (struct field[]){ field_of(key), { 0 } }, json, work))
			return false;
	return true;
}

CODEC(blame, "a row's keys");
