// SPDX-License-Identifier: GPL-2.0
#include "format/json/explanation.h"

#include "format/json/profile.h"
#include "format/json/work.h"
#include "model/explanation.h"

/* Times are offsets from the excerpt's start, which keeps them exact for readers with doubles. */
struct saved_slice {
	int cpu;
	uint64_t at_ns;
	uint64_t ns;
	struct source who;
	bool is_own;
};

struct saved_excerpt {
	struct excerpt *excerpt;
	uint64_t start_ns;
	uint64_t ns;
	uint64_t entry_at_ns;
	int raise_cpu;
	uint64_t nr_omitted;
};

/* A year, so that no sum of offsets can overflow. */
#define MAX_OFFSET_NS (366 * 86400 * NS_PER_S)

WRITER(offset)
{
	number_codec.write(coding, field, value);
}

READER(offset)
{
	return read_number(json, MAX_OFFSET_NS, value);
}

static CODEC(offset, "a time in nanoseconds, of a year at most");

static bool is_own_or_read(const struct coding *coding, UNUSED const struct field *field,
			   const void *slice)
{
	return !coding->out || ((const struct saved_slice *)slice)->is_own;
}

static const struct field slice_fields[] = {
	{ "cpu", &cpu_codec, AT(saved_slice, cpu), .required = true },
	{ "at_ns", &offset_codec, AT(saved_slice, at_ns), .required = true },
	{ "ns", &offset_codec, AT(saved_slice, ns), .required = true },
	{ "holder", &source_codec, AT(saved_slice, who) },
	{ "own", &bool_codec, AT(saved_slice, is_own), .present = is_own_or_read },
	{ 0 },
};

WRITER(slices)
{
	const struct excerpt *excerpt = *(struct excerpt *const *)value;

	token_put(coding->out, "[");
	for (size_t i = 0; i < excerpt->nr_slices; i++) {
		const struct slice *slice = &excerpt->slices[i];

		fields_write(coding, slice_fields,
			     &(struct saved_slice){ slice->cpu, slice->start_ns - excerpt->start_ns,
						    slice->end_ns - slice->start_ns, slice->who,
						    slice->is_own });
	}
	buffer_put(coding->out, "]");
}

static bool read_slice(struct coding *coding, struct json_object *json, void *value)
{
	const struct saved_excerpt *saved = value;
	struct saved_slice slice = { 0 };

	if (!fields_read(coding, slice_fields, json, &slice))
		return false;
	excerpt_add(saved->excerpt,
		    &(struct slice){ .start_ns = saved->start_ns + slice.at_ns,
				     .end_ns = saved->start_ns + slice.at_ns + slice.ns,
				     .who = slice.who,
				     .cpu = slice.cpu,
				     .is_own = slice.is_own });
	return true;
}

/* The pointer is the first member of a struct saved_excerpt. */
READER(slices)
{
	return read_each(coding, json, value, read_slice);
}

static CODEC(slices, "a list");

static const struct field excerpt_fields[] = {
	{ "start_s", &instant_codec, AT(saved_excerpt, start_ns), .required = true },
	{ "ns", &offset_codec, AT(saved_excerpt, ns), .required = true },
	{ "entry_at_ns", &offset_codec, AT(saved_excerpt, entry_at_ns), .required = true },
	{ "raise_cpu", &cpu_codec, AT(saved_excerpt, raise_cpu), .required = true },
	{ "omitted", &number_codec, AT(saved_excerpt, nr_omitted) },
	{ "slices", &slices_codec, AT(saved_excerpt, excerpt), .required = true },
	{ 0 },
};

WRITER(excerpt)
{
	struct excerpt *excerpt = *(struct excerpt *const *)value;

	fields_write(coding, excerpt_fields,
		     &(struct saved_excerpt){ excerpt, excerpt->start_ns,
					      excerpt->end_ns - excerpt->start_ns,
					      excerpt->entry_ns - excerpt->start_ns,
					      excerpt->raise_cpu, excerpt->nr_omitted });
}

READER(excerpt)
{
	struct excerpt *excerpt = *(struct excerpt **)value = xcalloc(1, sizeof(*excerpt));
	struct saved_excerpt saved = { .excerpt = excerpt };

	if (!fields_read(coding, excerpt_fields, json, &saved))
		return false;
	excerpt->start_ns = saved.start_ns;
	excerpt->end_ns = saved.start_ns + saved.ns;
	excerpt->entry_ns = saved.start_ns + saved.entry_at_ns;
	excerpt->raise_cpu = saved.raise_cpu;
	excerpt->nr_omitted = saved.nr_omitted;
	return true;
}

static CODEC(excerpt, "an object");

static bool is_set_or_read(const struct coding *coding, const struct field *field, const void *base)
{
	return !coding->out || *(void *const *)((const char *)base + field->offset);
}

const struct field explanation_fields[] = {
	{ NULL, &profile_codec, AT(explanation, profile) },
	{ "interruptions", &entries_codec, AT(explanation, interruptions), .members = delay_fields,
	  .argument = PROFILE_DELAY, .present = is_set_or_read },
	{ "timeline", &excerpt_codec, AT(explanation, excerpt), .present = is_set_or_read },
	{ 0 },
};
