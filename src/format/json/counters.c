// SPDX-License-Identifier: GPL-2.0
/* The payload "counters" of a row. */
#include <stdlib.h>

#include "format/json/field.h"

struct counter_record {
	struct counter counter;
	uint64_t value;
	bool scaled;
};

static const struct field counter_fields[] = {
	{ "value", &number_codec, AT(counter_record, value), .required = true },
	{ "raw", &number_codec, AT(counter_record, counter.raw) },
	{ "enabled_ns", &number_codec, AT(counter_record, counter.enabled_ns), .required = true },
	{ "running_ns", &number_codec, AT(counter_record, counter.running_ns), .required = true },
	{ "scaled", &bool_codec, AT(counter_record, scaled) },
	{ 0 },
};

/*
 * An object with a member for each counter. With an argument, it has only the counters that never
 * ran, and says how long each was enabled: a sum of intervals needs that to be scaled.
 */
WRITER(counter_set)
{
	const struct counters *counters = *(struct counters *const *)value;

	token_put(coding->out, "{");
	for (size_t i = 0; i < coding->scope->counters.count; i++) {
		struct counter counter = counters ? counters->of[i] : (struct counter){ 0 };

		if (field->argument && counter.running_ns)
			continue;
		token_text_key(coding->out, coding->scope->counters.items[i]);
		if (field->argument)
			token_number(coding->out, counter.enabled_ns);
		else if (!counter.running_ns)
			token_put(coding->out, "null");
		else
			fields_write(coding, counter_fields,
				     &(struct counter_record){ counter, counter_scale(&counter),
							       counter_is_scaled(&counter) });
	}
	buffer_put(coding->out, "}");
}

static bool read_counter(struct coding *coding, struct json_object *json, struct counter *counter)
{
	struct counter_record record = { 0 };

	if (!fields_read(coding, counter_fields, json, &record))
		return false;
	*counter = record.counter;
	/* Another program's file may have only the value, so undo its scaling. */
	if (!counter->raw && counter_is_scaled(counter))
		counter->raw =
			(unsigned __int128)record.value * counter->running_ns / counter->enabled_ns;
	else if (!counter->raw)
		counter->raw = record.value;
	return true;
}

READER(counter_set)
{
	const struct texts *names = &coding->scope->counters;
	struct counters **counters = value;

	if (!*counters)
		*counters = xcalloc(1, sizeof(**counters));
	for (size_t i = 0; i < names->count; i++) {
		struct json_object *one = json_object_object_get(json, names->items[i]);
		struct counter *counter = &(*counters)->of[i];

		if (one && !(field->argument ? read_number(one, UINT64_MAX, &counter->enabled_ns)
					     : read_counter(coding, one, counter)))
			return false;
	}
	return json_object_is_type(json, json_type_object);
}

static CODEC(counter_set, "a set of counters");

static const struct field payload_fields[] = {
	{ "counters", &counter_set_codec, .argument = false },
	{ "uncounted_ns", &counter_set_codec, .argument = true },
	{ 0 },
};

WRITER(counters)
{
	if (coding->scope->counters.count)
		members_write(coding, payload_fields, value);
}

READER(counters)
{
	return !coding->scope->counters.count || fields_read(coding, payload_fields, json, value);
}

CODEC(counters, "an object");
