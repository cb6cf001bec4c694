// SPDX-License-Identifier: GPL-2.0
#include "format/json/cpu_times.h"

static const struct field time_fields[] = {
	{ "user_ns", &number_codec, AT(cpu_time, user_ns), .required = true },
	{ "system_ns", &number_codec, AT(cpu_time, system_ns), .required = true },
	{ "idle_ns", &number_codec, AT(cpu_time, idle_ns), .required = true },
	{ "steal_ns", &number_codec, AT(cpu_time, steal_ns), .required = true },
	{ 0 },
};

struct cpu_record {
	int cpu;
	struct cpu_time time;
};

static const struct field cpu_fields[] = {
	{ "cpu", &cpu_codec, AT(cpu_record, cpu), .required = true },
	{ NULL, &object_codec, AT(cpu_record, time), .members = time_fields },
	{ 0 },
};

WRITER(per_cpu)
{
	const struct interval *interval = value;
	const struct cpu_times *times = &interval->cpu_times;

	token_put(coding->out, "[");
	for (int cpu = 0; cpu < (int)times->nr_cpus; cpu++)
		if (cpu_time_total_ns(&times->of_cpu[cpu]) && scope_has_cpu(&interval->scope, cpu))
			fields_write(coding, cpu_fields,
				     &(struct cpu_record){ cpu, times->of_cpu[cpu] });
	buffer_put(coding->out, "]");
}

static bool read_cpu(struct coding *coding, struct json_object *json, void *value)
{
	struct interval *interval = value;
	struct cpu_record record = { 0 };

	if (!fields_read(coding, cpu_fields, json, &record))
		return false;
	*cpu_times_at(&interval->cpu_times, record.cpu) = record.time;
	return true;
}

READER(per_cpu)
{
	return read_each(coding, json, value, read_cpu);
}

static CODEC(per_cpu, "a list");

static const struct field list_fields[] = {
	{ "per_cpu", &per_cpu_codec, .offset = 0 },
	{ 0 },
};

WRITER(cpu_times)
{
	struct cpu_time sum = interval_cpu_time(value);

	if (!cpu_time_total_ns(&sum)) {
		token_put(coding->out, "null");
		return;
	}
	token_put(coding->out, "{");
	members_write(coding, time_fields, &sum);
	members_write(coding, list_fields, value);
	buffer_put(coding->out, "}");
}

/* The sums are not read, since they are worked out from the list. */
READER(cpu_times)
{
	return fields_read(coding, list_fields, json, value);
}

CODEC(cpu_times, "an object");
