// SPDX-License-Identifier: GPL-2.0
/* The fields that say which work a row is, and whom it is blamed on. */
#include "output/field.h"

static bool ref_is_null(const void *ref)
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

static const struct field ref_fields[] = {
	{ "class", &class_codec, AT(work_ref, class), .required = true },
	{ "name", &text_codec, AT(work_ref, name), .required = true },
	{ 0 },
};

static bool is_named_other(UNUSED const struct coding *coding, UNUSED const struct field *field,
			   const void *work)
{
	return work_is_named_other(work);
}

static const struct field work_fields[] = {
	{ "class", &class_codec, AT(work, class), .required = true },
	{ "name", &text_codec, AT(work, name) },
	{ "module", &text_codec, AT(work, module) },
	{ "number", &int_codec, AT(work, number) },
	{ "queue", &text_codec, AT(work, queue) },
	{ "parent", &object_codec, AT(work, parent), .members = ref_fields,
	  .is_null = ref_is_null },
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

const struct field task_fields[] = {
	{ "pid", &int_codec, AT(task, pid) },
	{ "comm", &comm_codec, .offset = 0 },
	{ 0 },
};

static const struct field cgroup_fields[] = {
	{ "dev", &number_codec, AT(cgroup, dev) },
	{ "inode", &number_codec, AT(cgroup, inode) },
	{ "path", &text_codec, AT(cgroup, path) },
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

static bool is_split(const struct coding *coding, const struct field *field,
		     UNUSED const void *blame)
{
	return coding->scope->by & field->argument;
}

#define SPLIT(key) .present = is_split, .argument = (key)
#define CGROUP &object_codec, .members = cgroup_fields, .is_null = cgroup_is_null
#define OTHER "\"" OTHER_NAME "\""
#define OTHER_CGROUP "{\"dev\":null,\"inode\":null,\"path\":" OTHER "}"

static const struct field known_fields[] = {
	{ "task", &object_codec, AT(blame, task), SPLIT(BY_TASK), .members = task_fields,
	  .is_null = task_is_null },
	{ "cgroup", CGROUP, AT(blame, cgroup), SPLIT(BY_CGROUP) },
	{ "source", &source_codec, AT(blame, source), SPLIT(BY_SOURCE) },
	{ "source_cgroup", CGROUP, AT(blame, source_cgroup), SPLIT(BY_SOURCE_CGROUP) },
	{ "source_stack", &stack_codec, AT(blame, source_stack), SPLIT(BY_SOURCE_STACK) },
	{ 0 },
};

static const struct field other_fields[] = {
	{ "task", &constant_codec, SPLIT(BY_TASK),
	  .constant = "{\"pid\":null,\"comm\":" OTHER "}" },
	{ "cgroup", &constant_codec, SPLIT(BY_CGROUP), .constant = OTHER_CGROUP },
	{ "source", &constant_codec, SPLIT(BY_SOURCE), .constant = "{\"kind\":\"other\"}" },
	{ "source_cgroup", &constant_codec, SPLIT(BY_SOURCE_CGROUP), .constant = OTHER_CGROUP },
	{ "source_stack", &constant_codec, SPLIT(BY_SOURCE_STACK), .constant = "[" OTHER "]" },
	{ 0 },
};

WRITER(blame)
{
	members_write(coding, ((const struct blame *)value)->other ? other_fields : known_fields,
		      value);
}

/* A task may call itself "(other)", but it still has a pid. */
static bool is_other(struct json_object *row, const char *key, const char *id)
{
	struct json_object *value = json_object_object_get(row, key);

	return json_object_is_type(value, json_type_object) && !json_object_object_get(value, id);
}

READER(blame)
{
	struct blame *blame = value;

	if (!(coding->scope->by & BY_BLAME))
		return true;
	blame->other = is_other(json, "task", "pid") || is_other(json, "cgroup", "inode") ||
		       is_other(json, "source_cgroup", "inode") ||
		       is_kind(json_object_object_get(json, "source"), "other");
	if (!blame->other && !fields_read(coding, known_fields, json, blame))
		return false;
	/* Beside other keys, such a stack is one that did not fit by itself. */
	if ((coding->scope->by & BY_BLAME) == BY_SOURCE_STACK && blame->source_stack &&
	    !strcmp(blame->source_stack, OTHER_NAME "\n"))
		*blame = (struct blame){ .other = true };
	return true;
}

CODEC(blame, "a row's keys");
