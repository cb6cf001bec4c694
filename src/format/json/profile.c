// SPDX-License-Identifier: GPL-2.0
#include "format/json/profile.h"

#include "format/json/work.h"

static bool is_zero(const void *number)
{
	return !*(const uint64_t *)number;
}

static bool is_unset(const void *ns)
{
	return *(const uint64_t *)ns == UNKNOWN_NS;
}

/* A delay is either sampled or counted. The key that does not apply is read, but not written. */
static bool applies(const struct coding *coding, const struct field *field, const void *entry)
{
	return !coding->out || !is_zero((const char *)entry + field->offset);
}

#define STACK_AND_TIME                                                       \
	{ "stack", &stack_codec, AT(profile_entry, stack) },                 \
	{                                                                    \
		"ns", &number_codec, AT(profile_entry, ns), .required = true \
	}

static const struct field cpu_fields[] = {
	STACK_AND_TIME,
	{ "samples", &number_codec, AT(profile_entry, samples) },
	{ 0 },
};

static const struct field sleep_fields[] = {
	STACK_AND_TIME,
	{ "count", &number_codec, AT(profile_entry, count) },
	{ 0 },
};

const struct field delay_fields[] = {
	{ "holder", &source_codec, AT(profile_entry, holder) },
	STACK_AND_TIME,
	{ "samples", &number_codec, AT(profile_entry, samples), .present = applies },
	{ "count", &number_codec, AT(profile_entry, count), .present = applies },
	{ 0 },
};

/* The field's argument is the figure, and its members are those of an entry. */
WRITER(entries)
{
	token_put(coding->out, "[");
	for_each_entry(entry, *(struct profile *const *)value, field->argument)
		fields_write(coding, field->members, entry);
	buffer_put(coding->out, "]");
}

struct destination {
	const struct field *field;
	struct profile **profile;
};

static bool read_entry(struct coding *coding, struct json_object *json, void *value)
{
	const struct destination *to = value;
	struct profile_entry entry = { 0 };

	if (!fields_read(coding, to->field->members, json, &entry))
		return false;
	profile_put(to->profile, to->field->argument, &entry);
	return true;
}

READER(entries)
{
	profile_widen(value, field->argument, 0);
	return read_each(coding, json, &(struct destination){ field, value }, read_entry);
}

CODEC(entries, "a list");

static const struct field figure_fields[] = {
	{ "cpu", &entries_codec, .members = cpu_fields, .argument = PROFILE_CPU },
	{ "sleep", &entries_codec, .members = sleep_fields, .argument = PROFILE_SLEEP },
	{ "delay", &entries_codec, .members = delay_fields, .argument = PROFILE_DELAY },
	{ 0 },
};

static const struct field payload_fields[] = {
	{ "profile", &object_codec, .members = figure_fields },
	{ 0 },
};

WRITER(profile)
{
	if (*(struct profile *const *)value)
		members_write(coding, payload_fields, value);
}

READER(profile)
{
	return fields_read(coding, payload_fields, json, value);
}

CODEC(profile, "an object");

static const struct field sampling_fields[] = {
	{ "event", &chars_codec, AT(sampling, event), .argument = EVENT_NAME_LEN },
	{ "rate_hz", &number_codec, AT(sampling, rate_hz), .is_null = is_zero },
	{ 0 },
};

static const struct field threshold_fields[] = {
	{ "cpu_ns", &number_codec, AT(thresholds, cpu_ns), .is_null = is_unset },
	{ "run_ns", &number_codec, AT(thresholds, run_ns), .is_null = is_unset },
	{ "delay_ns", &number_codec, AT(thresholds, delay_ns), .is_null = is_unset },
	{ 0 },
};

WRITER(settings)
{
	const struct sampling *sampling = value;

	token_put(coding->out, "{");
	members_write(coding, sampling_fields, sampling);
	token_key(coding->out, "slower");
	if (sampling->only_slow)
		fields_write(coding, threshold_fields, &sampling->slower);
	else
		token_put(coding->out, "null");
	buffer_put(coding->out, "}");
}

READER(settings)
{
	static const struct field slower_fields[] = {
		{ "slower", &object_codec, AT(sampling, slower), .members = threshold_fields },
		{ 0 },
	};
	struct sampling *sampling = value;

	sampling->on = true;
	sampling->only_slow = json_object_object_get(json, "slower");
	sampling->slower = (struct thresholds){ UNKNOWN_NS, UNKNOWN_NS, UNKNOWN_NS };
	return fields_read(coding, sampling_fields, json, sampling) &&
	       fields_read(coding, slower_fields, json, sampling);
}

static CODEC(settings, "an object");

static const struct field option_fields[] = {
	{ "profile", &settings_codec, .offset = 0 },
	{ 0 },
};

WRITER(sampling)
{
	if (((const struct sampling *)value)->on)
		members_write(coding, option_fields, value);
}

READER(sampling)
{
	return fields_read(coding, option_fields, json, value);
}

CODEC(sampling, "an object");
