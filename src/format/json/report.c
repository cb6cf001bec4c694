// SPDX-License-Identifier: GPL-2.0
#include "format/json/report.h"

#include <stdlib.h>

#include "format/json/counts.h"
#include "format/json/cpu_times.h"
#include "format/json/findings.h"
#include "format/json/flight.h"
#include "format/json/profile.h"
#include "format/json/row.h"
#include "util/text.h"
#include "view/filter.h"

/* A mask, as a list of names. With an argument they are --by keys, and otherwise classes. */
WRITER(mask)
{
	token_put(coding->out, "[");
	for (unsigned int mask = *(const unsigned int *)value; mask; mask &= mask - 1) {
		int bit = __builtin_ctz(mask);

		token_text(coding->out, field->argument ? by_name(bit) : class_name(bit));
	}
	buffer_put(coding->out, "]");
}

static bool read_class(UNUSED struct coding *coding, struct json_object *json, void *mask)
{
	int class = read_text(json) ? class_find(read_text(json)) : -1;

	*(unsigned int *)mask |= class < 0 ? 0 : CLASS_BIT(class);
	return class >= 0;
}

static bool read_key(UNUSED struct coding *coding, struct json_object *json, void *mask)
{
	unsigned int key = read_text(json) ? by_find(read_text(json)) : 0;

	*(unsigned int *)mask |= key;
	return key;
}

READER(mask)
{
	if (field->argument)
		return read_each(coding, json, value, read_key);
	return read_each(coding, json, value, read_class) && *(unsigned int *)value;
}

static CODEC(mask, "a list of names that this version knows");

WRITER(cpus)
{
	char *list = cpus_format(value);

	token_text(coding->out, list[0] ? list : NULL);
	free(list);
}

READER(cpus)
{
	if (!read_text(json))
		return false;
	*(struct cpu_set *)value = (struct cpu_set){ 0 };
	return !cpus_parse(value, read_text(json));
}

static CODEC(cpus, "a list of CPUs such as \"0,2-5\"");

WRITER(cpu_count)
{
	token_number(coding->out, cpus_count(value));
}

/* The CPUs are taken to be the first ones, unless "online" follows and says which they are. */
READER(cpu_count)
{
	uint64_t count;

	if (!read_number(json, MAX_CPUS, &count))
		return false;
	for (int cpu = 0; cpu < (int)count; cpu++)
		cpus_add(value, cpu);
	return true;
}

static CODEC(cpu_count, "a number of CPUs");

WRITER(texts)
{
	const struct texts *texts = value;

	token_put(coding->out, "[");
	for (size_t i = 0; i < texts->count; i++)
		token_text(coding->out, texts->items[i]);
	buffer_put(coding->out, "]");
}

static bool read_item(UNUSED struct coding *coding, struct json_object *json, void *texts)
{
	if (read_text(json))
		texts_add(texts, read_text(json));
	return read_text(json);
}

READER(texts)
{
	return read_each(coding, json, value, read_item) &&
	       ((struct texts *)value)->count <= field->argument;
}

static CODEC(texts, "a short list of names");

WRITER(pids)
{
	const struct scope *scope = value;

	token_put(coding->out, "[");
	for (size_t i = 0; i < scope->nr_pids; i++)
		token_number(coding->out, scope->pids[i]);
	buffer_put(coding->out, "]");
}

static bool read_pid(struct coding *coding, struct json_object *json, void *value)
{
	struct scope *scope = value;

	return int_codec.read(coding, NULL, json, APPEND(scope->pids, scope->nr_pids));
}

READER(pids)
{
	return read_each(coding, json, value, read_pid) &&
	       ((struct scope *)value)->nr_pids <= MAX_PIDS;
}

static CODEC(pids, "a list of at most " AS_TEXT(MAX_PIDS) " process ids");

WRITER(path)
{
	text_codec.write(coding, field, value);
}

READER(path)
{
	*(char **)value = xstrdup(read_text(json));
	return read_text(json);
}

static CODEC(path, "text");

WRITER(task_unit)
{
	enum task_unit unit = *(const enum task_unit *)value;

	token_text(coding->out, unit ? task_unit_name(unit - TASKS_COMM) : NULL);
}

READER(task_unit)
{
	for (size_t i = 0; read_text(json) && task_unit_name(i); i++) {
		*(enum task_unit *)value = TASKS_COMM + i;
		if (text_same_word(read_text(json), task_unit_name(i)))
			return true;
	}
	return false;
}

static CODEC(task_unit, "comm, pid or tid");

static bool is_unlimited(const void *depth)
{
	return !*(const int *)depth;
}

static const struct field scope_fields[] = {
	{ "classes", &mask_codec, AT(scope, classes), .required = true },
	{ "by", &mask_codec, AT(scope, by), .argument = true },
	{ "delay", &bool_codec, AT(scope, delay), .required = true },
	{ "cpus", &cpus_codec, AT(scope, cpus) },
	{ "names", &texts_codec, AT(scope, names), .argument = MAX_NAMES },
	{ "pids", &pids_codec, .offset = 0 },
	{ "cgroup", &path_codec, AT(scope, cgroup) },
	{ "counters", &texts_codec, AT(scope, counters), .argument = MAX_COUNTERS },
	{ "tasks", &task_unit_codec, AT(scope, tasks) },
	{ "cgroup_depth", &int_codec, AT(scope, cgroup_depth), .is_null = is_unlimited },
	{ NULL, &sampling_codec, AT(scope, sampling) },
	{ 0 },
};

/* The argument has the flags of the losses that are left out. */
WRITER(losses)
{
	bool has_profiles = coding->scope && coding->scope->sampling.on;
	unsigned int left_out = field->argument | (has_profiles ? 0 : LOSS_PROFILE_ONLY);

	token_put(coding->out, "{");
	for (const struct loss *loss = loss_table; loss->key; loss++) {
		if (loss->flags & left_out)
			continue;
		token_key(coding->out, loss->key);
		token_number(coding->out, loss_amount(value, loss));
	}
	buffer_put(coding->out, "}");
}

READER(losses)
{
	for (const struct loss *loss = loss_table; loss->key; loss++) {
		struct field one[] = { { loss->key, &number_codec, .offset = loss->offset },
				       { 0 } };

		if (!(loss->flags & field->argument) && !fields_read(coding, one, json, value))
			return false;
	}
	return true;
}

static CODEC(losses, "an object");

WRITER(untraced)
{
	struct texts vectors = interval_untraced(value);

	texts_write(coding, field, &vectors);
	texts_free(&vectors);
}

static bool read_vector(UNUSED struct coding *coding, struct json_object *json, void *interval)
{
	const char *vector = read_text(json);

	return vector && *vector && !strchr(vector, ',') && interval_add_untraced(interval, vector);
}

READER(untraced)
{
	return read_each(coding, json, value, read_vector);
}

static CODEC(untraced, "a short list of names from /proc/interrupts");

static const struct field machine_fields[] = {
	{ "host", &chars_codec, AT(interval, host), .argument = UTS_TEXT_LEN },
	{ "kernel", &chars_codec, AT(interval, kernel), .argument = UTS_TEXT_LEN },
	{ 0 },
};

static const struct field header_fields[] = {
	{ NULL, &object_codec, .members = machine_fields },
	{ "cpus", &cpu_count_codec, AT(interval, online), .required = true },
	{ "online", &cpus_codec, AT(interval, online) },
	{ "start", &date_codec, AT(interval, start_unix_ns), .required = true },
	{ "start_s", &instant_codec, AT(interval, start_ns), .required = true },
	{ "elapsed_ns", &number_codec, AT(interval, elapsed_ns), .required = true },
	{ "options", &object_codec, AT(interval, scope), .members = scope_fields,
	  .required = true },
	{ "cpu_times", &cpu_times_codec, .offset = 0 },
	{ 0 },
};

static const struct field footer_fields[] = {
	{ "lost", &losses_codec, AT(interval, lost), .argument = LOSS_TIMEHIST_ONLY,
	  .required = true },
	{ "untraced", &untraced_codec, .offset = 0 },
	{ 0 },
};

static bool wants_findings(const struct coding *coding, UNUSED const struct field *field,
			   UNUSED const void *base)
{
	return coding->with_findings;
}

/* The options come before the works, whose keys depend on them. */
const struct field report_fields[] = {
	SCHEMA_FIELD,
	TYPE_FIELD("report"),
	{ NULL, &object_codec, .members = header_fields },
	{ "findings", &findings_codec, .present = wants_findings },
	{ "works", &rows_codec, .required = true },
	{ "in_flight", &flights_codec, .offset = 0 },
	{ "softnet", &softnet_codec, AT(interval, softnet) },
	{ "gpes", &counts_codec, AT(interval, gpes), .members = gpe_fields },
	{ NULL, &object_codec, .members = footer_fields },
	{ 0 },
};

const struct field end_fields[] = {
	SCHEMA_FIELD,
	TYPE_FIELD("end"),
	{ NULL, &object_codec, .members = machine_fields },
	{ "cpu_times", &cpu_times_codec, .offset = 0 },
	{ "lost", &losses_codec, AT(interval, lost), .required = true },
	{ "untraced", &untraced_codec, .offset = 0 },
	{ 0 },
};

void json_write(FILE *file, const struct view *view, bool with_findings)
{
	struct buffer line = { 0 };

	fields_write(&(struct coding){ .out = &line,
				       .view = view,
				       .with_findings = with_findings,
				       .scope = &view->interval.scope },
		     report_fields, &view->interval);
	buffer_write_line(&line, file);
	free(line.data);
}

void json_put_header(struct buffer *line, const struct interval *interval)
{
	members_write(&(struct coding){ .out = line }, header_fields, interval);
	members_write(&(struct coding){ .out = line }, footer_fields, interval);
}
