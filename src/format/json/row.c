// SPDX-License-Identifier: GPL-2.0
#include "format/json/row.h"

#include <stdlib.h>

#include "format/json/counts.h"
#include "format/json/work.h"
#include "model/extra.h"
#include "view/view.h"

WRITER(histogram)
{
	const struct histogram *histogram = value;

	token_put(coding->out, "[");
	for (unsigned int i = 0; i < histogram->length; i++) {
		if (!histogram->counts[i])
			continue;
		token_put(coding->out, "[");
		token_number(coding->out, bucket_low_ns(histogram->first + i));
		token_number(coding->out, bucket_high_ns(histogram->first + i));
		token_number(coding->out, histogram->counts[i]);
		buffer_put(coding->out, "]");
	}
	buffer_put(coding->out, "]");
}

struct buckets {
	uint64_t counts[HIST_BUCKETS];
	unsigned int first, end;
};

static bool read_bucket(UNUSED struct coding *coding, struct json_object *json, void *value)
{
	struct buckets *buckets = value;
	uint64_t low_ns, count;
	unsigned int bucket;

	if (!json_object_is_type(json, json_type_array) ||
	    !read_number(json_object_array_get_idx(json, 0), UINT64_MAX, &low_ns) ||
	    !read_number(json_object_array_get_idx(json, 2), UINT64_MAX, &count))
		return false;
	bucket = bucket_of(low_ns);
	buckets->counts[bucket] += count;
	buckets->first = MIN(buckets->first, bucket);
	buckets->end = MAX(buckets->end, bucket + 1);
	return true;
}

READER(histogram)
{
	struct buckets buckets = { .first = HIST_BUCKETS };

	if (!read_each(coding, json, &buckets, read_bucket))
		return false;
	if (buckets.end)
		histogram_add(value, buckets.first, buckets.counts + buckets.first,
			      buckets.end - buckets.first);
	return true;
}

static CODEC(histogram, "a list of [low_ns, high_ns, count]");

WRITER(statistic)
{
	token_number(coding->out, field->argument ? figure_percentile_ns(value, field->argument)
						  : figure_avg_ns(value));
}

static const struct codec statistic_codec = { .write = statistic_write };

static const struct field figure_fields[] = {
	{ "count", &number_codec, AT(figure, count), .required = true },
	{ "total_ns", &number_codec, AT(figure, total_ns), .required = true },
	{ "avg_ns", &statistic_codec, .argument = 0 },
	{ "p50_ns", &statistic_codec, .argument = 500 },
	{ "p90_ns", &statistic_codec, .argument = 900 },
	{ "p99_ns", &statistic_codec, .argument = 990 },
	{ "p999_ns", &statistic_codec, .argument = 999 },
	{ "max_ns", &number_codec, AT(figure, max.ns), .required = true },
	{ "max_start_s", &instant_codec, AT(figure, max.start_ns) },
	{ "max_cpu", &cpu_codec, AT(figure, max.cpu) },
	{ "max_task", &object_codec, AT(figure, max.task), .members = task_fields,
	  .is_null = task_is_null },
	{ "histogram", &histogram_codec, AT(figure, histogram), .required = true },
	{ 0 },
};

static const struct field delay_fields[] = {
	{ NULL, &object_codec, .members = figure_fields },
	{ NULL, &holder_codec, AT(figure, max.holder), .members = HOLDER_FIELDS("max_holder") },
	{ 0 },
};

static bool figure_is_null(const void *figure)
{
	return !((const struct figure *)figure)->count;
}

WRITER(cpu_time)
{
	if (row_has_cpu_time(coding->row))
		number_codec.write(coding, field, value);
	else
		token_put(coding->out, "null");
}

READER(cpu_time)
{
	return number_codec.read(coding, field, json, value);
}

static CODEC(cpu_time, "a whole number from 0 up");

static const struct field share_fields[] = {
	{ "cpu", &cpu_codec, AT(cpu_share, cpu), .required = true },
	{ "count", &number_codec, AT(cpu_share, count), .required = true },
	{ "cpu_ns", &cpu_time_codec, AT(cpu_share, cpu_ns), .required = true, .nullable = true },
	{ NULL, &row_softnet_codec, AT(cpu_share, cpu) },
	{ 0 },
};

WRITER(shares)
{
	const struct row *row = value;

	token_put(coding->out, "[");
	for (size_t i = 0; i < row->nr_shares; i++)
		fields_write(coding, share_fields, &row->shares[i]);
	buffer_put(coding->out, "]");
}

static bool read_share(struct coding *coding, struct json_object *json, void *row)
{
	struct cpu_share share = { 0 };

	if (!fields_read(coding, share_fields, json, &share))
		return false;
	row_add_share(row, &share);
	return true;
}

READER(shares)
{
	return read_each(coding, json, value, read_share);
}

static CODEC(shares, "a list");

struct row_record {
	struct work work;
	struct row row;
};

static bool saves_extra(const struct row_record *record, const struct extra *extra)
{
	return extra->class == record->work.class && !(extra->flags & EXTRA_IS_MEAN);
}

WRITER(extras)
{
	const struct row_record *record = value;

	for (const struct extra *extra = extra_table; extra->name; extra++) {
		char *key;

		if (!saves_extra(record, extra))
			continue;
		key = extra_key(extra, "_ns");
		token_key(coding->out, key);
		token_number(coding->out, record->row.extras[extra->slot]);
		free(key);
	}
}

READER(extras)
{
	struct row_record *record = value;
	bool good = true;

	for (const struct extra *extra = extra_table; extra->name && good; extra++) {
		char *key;

		if (!saves_extra(record, extra))
			continue;
		key = extra_key(extra, "_ns");
		good = fields_read(coding,
				   (struct field[]){ { key, &number_codec, .offset = 0 }, { 0 } },
				   json, &record->row.extras[extra->slot]);
		free(key);
	}
	return good;
}

static CODEC(extras, "an object");

static bool counts_wakeups(UNUSED const struct coding *coding, UNUSED const struct field *field,
			   const void *record)
{
	return class_has(((const struct row_record *)record)->work.class, COUNTS_WAKEUPS);
}

WRITER(wakeups)
{
	if (coding->view->interval.has_wakeups)
		number_codec.write(coding, field, value);
	else
		token_put(coding->out, "null");
}

READER(wakeups)
{
	return number_codec.read(coding, field, json, value);
}

static CODEC(wakeups, "a whole number from 0 up");

static bool sums_lines(UNUSED const struct coding *coding, UNUSED const struct field *field,
		       const void *value)
{
	const struct row_record *record = value;

	return record->work.device && !record->work.name;
}

#define DECLARE_PAYLOAD(name) extern const struct codec name##_codec;
ROW_PAYLOADS(DECLARE_PAYLOAD)

/* A payload's codec gets the row's pointer to it, and writes its own keys, if any. */
#define PAYLOAD_FIELD(name) { NULL, &name##_codec, AT(row_record, row.name) },

#define FIGURE(member, fields) \
	&object_codec, AT(row_record, row.member), .members = (fields), .is_null = figure_is_null

/* clang-format off */
static const struct field row_fields[] = {
	{ NULL, &work_codec, AT(row_record, work) },
	{ "cpu", &cpu_codec, AT(row_record, row.cpu) },
	{ NULL, &blame_codec, AT(row_record, work) },
	{ "count", &number_codec, AT(row_record, row.count), .required = true },
	{ "cpu_ns", &cpu_time_codec, AT(row_record, row.cpu_ns), .required = true,
	  .nullable = true },
	{ NULL, &extras_codec, .offset = 0 },
	{ NULL, &row_softnet_codec, AT(row_record, row.cpu) },
	{ "wakeups", &wakeups_codec, AT(row_record, row.extras[IDLE_WAKEUPS]),
	  .present = counts_wakeups },
	{ "per_line", &counts_codec, AT(row_record, row.lines), .members = line_fields,
	  .present = sums_lines },
	{ "per_cpu", &shares_codec, AT(row_record, row), .required = true },
	{ "run", FIGURE(run, figure_fields) },
	{ "delay", FIGURE(delay, delay_fields) },
	ROW_PAYLOADS(PAYLOAD_FIELD)
	{ 0 },
};
/* clang-format on */

WRITER(rows)
{
	token_put(coding->out, "[");
	for (size_t i = 0; i < coding->view->nr_lines; i++) {
		const struct row *row = coding->view->lines[i].row;

		coding->row = row;
		fields_write(coding, row_fields, &(struct row_record){ *row->work, *row });
	}
	buffer_put(coding->out, "]");
}

/* A row must agree with the options, or a view would silently drop or misplace it. */
static const char *row_fault(const struct row_record *record, const struct scope *scope)
{
	if (!(scope->classes & CLASS_BIT(record->work.class)))
		return "of a class in options.classes";
	if ((record->row.cpu != ALL_CPUS) != !!(scope->by & BY_CPU))
		return "split by CPU as options.by says";
	if (!record->work.name && !(scope->by & BY_SUMS))
		return "a work with a name";
	return NULL;
}

static bool read_row(struct coding *coding, struct json_object *json, void *interval)
{
	struct row_record record = {
		.work.number = NO_NUMBER,
		.row = { .cpu = ALL_CPUS, .run.max.cpu = NO_CPU, .delay.max.cpu = NO_CPU },
	};

	if (fields_read(coding, row_fields, json, &record))
		coding->expected = row_fault(&record, coding->scope);
	if (!coding->expected) {
		((struct interval *)interval)->scope.sampling.on |= !!record.row.profile;
		((struct interval *)interval)->has_wakeups |=
			!!json_object_object_get(json, "wakeups");
		record.row.work = work_intern(&record.work);
		cgroup_names_read(json, record.row.work, coding->scope->by);
		row_add(interval_row(interval, record.row.work, record.row.cpu), &record.row);
	}
	row_free(&record.row);
	return !coding->expected;
}

READER(rows)
{
	return read_each(coding, json, value, read_row);
}

CODEC(rows, "a list");
