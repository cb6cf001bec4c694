// SPDX-License-Identifier: GPL-2.0
#include "format/json/counts.h"

#include "view/kernel_counts.h"
#include "view/view.h"

const struct field line_fields[] = {
	{ "number", &int_codec, AT(keyed_count, key), .required = true },
	{ "count", &number_codec, AT(keyed_count, count), .required = true },
	{ 0 },
};

const struct field gpe_fields[] = {
	{ "gpe", &int_codec, AT(keyed_count, key), .required = true },
	{ "count", &number_codec, AT(keyed_count, count), .required = true },
	{ 0 },
};

WRITER(counts)
{
	token_put(coding->out, "[");
	for_each_count(each, (const struct counts *)value)
		fields_write(coding, field->members, each);
	buffer_put(coding->out, "]");
}

struct counts_reading {
	const struct field *members;
	struct counts *counts;
};

static bool read_count(struct coding *coding, struct json_object *json, void *value)
{
	const struct counts_reading *reading = value;
	struct keyed_count item;

	if (!fields_read(coding, reading->members, json, &item))
		return false;
	*counts_at(reading->counts, item.key) += item.count;
	return true;
}

READER(counts)
{
	return read_each(coding, json, &(struct counts_reading){ field->members, value },
			 read_count);
}

CODEC(counts, "a list");

struct softnet_record {
	int cpu;
	uint64_t counts[NR_SOFTNET_COUNTERS];
};

static const struct field counter_fields[] = {
	{ "squeezed", &number_codec, AT(softnet_record, counts[SOFTNET_SQUEEZED]),
	  .required = true },
	{ "dropped", &number_codec, AT(softnet_record, counts[SOFTNET_DROPPED]), .required = true },
	{ 0 },
};

static const struct field softnet_fields[] = {
	{ "cpu", &cpu_codec, AT(softnet_record, cpu), .required = true },
	{ NULL, &object_codec, .members = counter_fields },
	{ 0 },
};

static struct softnet_record record_of(const struct interval *interval, int cpu)
{
	struct softnet_record record = { .cpu = cpu };

	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++)
		record.counts[counter] = softnet_count(interval, counter, cpu);
	return record;
}

WRITER(softnet)
{
	const struct counts *cpus = value;

	if (!cpus->length) {
		token_put(coding->out, "null");
		return;
	}
	token_put(coding->out, "[");
	for_each_count(each, cpus) {
		struct softnet_record record = record_of(&coding->view->interval, each->key);

		if (scope_has_cpu(coding->scope, record.cpu))
			fields_write(coding, softnet_fields, &record);
	}
	buffer_put(coding->out, "]");
}

static bool read_cpu(struct coding *coding, struct json_object *json, void *value)
{
	struct counts *softnet = value;
	struct softnet_record record;

	if (!fields_read(coding, softnet_fields, json, &record))
		return false;
	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++)
		*counts_at(&softnet[counter], record.cpu) += record.counts[counter];
	return true;
}

READER(softnet)
{
	return read_each(coding, json, value, read_cpu);
}

CODEC(softnet, "a list");

WRITER(row_softnet)
{
	struct softnet_record record;

	if (!row_has_softnet(&coding->view->interval, coding->row))
		return;
	record = record_of(&coding->view->interval, *(const int *)value);
	members_write(coding, counter_fields, &record);
}

const struct codec row_softnet_codec = { .write = row_softnet_write };
