// SPDX-License-Identifier: GPL-2.0
/* The fields of rows, and of work in flight. */
#include <stdlib.h>

#include "output/field.h"
#include "view/label.h"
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

/* With an argument, it is how long each null counter was enabled: sums must know it to scale. */
WRITER(counters)
{
	const struct counter *counters = *(struct counter *const *)value;

	token_put(coding->out, "{");
	for (size_t i = 0; i < coding->scope->counters.count; i++) {
		struct counter counter = counters ? counters[i] : (struct counter){ 0 };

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

READER(counters)
{
	const struct texts *names = &coding->scope->counters;
	struct counter **counters = value;

	if (!*counters)
		*counters = xcalloc(MAX_COUNTERS, sizeof(**counters));
	for (size_t i = 0; i < names->count; i++) {
		struct json_object *one = json_object_object_get(json, names->items[i]);
		struct counter *counter = *counters + i;

		if (one && !(field->argument ? read_number(one, UINT64_MAX, &counter->enabled_ns)
					     : read_counter(coding, one, counter)))
			return false;
	}
	return json_object_is_type(json, json_type_object);
}

static CODEC(counters, "a set of counters");

struct row_record {
	struct work work;
	struct row row;
};

static bool has_counters(const struct coding *coding, UNUSED const struct field *field,
			 UNUSED const void *record)
{
	return coding->scope->counters.count;
}

static bool is_of_class(UNUSED const struct coding *coding, const struct field *field,
			const void *record)
{
	return ((const struct row_record *)record)->work.class == field->argument;
}

#define FIGURE(member)                                                       \
	&object_codec, AT(row_record, row.member), .members = figure_fields, \
						   .is_null = figure_is_null
#define EXTRA(class, index)                                                       \
	&number_codec, AT(row_record, row.extras[index]), .present = is_of_class, \
							  .argument = (class)

static const struct field row_fields[] = {
	{ NULL, &work_codec, AT(row_record, work) },
	{ "cpu", &cpu_codec, AT(row_record, row.cpu) },
	{ NULL, &blame_codec, AT(row_record, work.blame) },
	{ "count", &number_codec, AT(row_record, row.count), .required = true },
	{ "cpu_ns", &cpu_time_codec, AT(row_record, row.cpu_ns), .required = true,
	  .nullable = true },
	{ "unhandled", EXTRA(CLASS_IRQ, IRQ_UNHANDLED) },
	{ "ksoftirqd_ns", EXTRA(CLASS_SOFTIRQ, SOFTIRQ_THREADED_NS) },
	{ "packets", EXTRA(CLASS_NAPI, NAPI_PACKETS) },
	{ "full_polls", EXTRA(CLASS_NAPI, NAPI_FULL_POLLS) },
	{ "per_cpu", &shares_codec, AT(row_record, row), .required = true },
	{ "run", FIGURE(run) },
	{ "delay", FIGURE(delay) },
	{ "counters", &counters_codec, AT(row_record, row.counters), .present = has_counters },
	{ "uncounted_ns", &counters_codec, AT(row_record, row.counters), .present = has_counters,
	  .argument = true },
	{ 0 },
};

WRITER(rows)
{
	token_put(coding->out, "[");
	for (size_t i = 0; i < coding->view->nr_lines; i++) {
		const struct line *line = &coding->view->lines[i];

		if (line->kind == LINE_OWN)
			continue;
		coding->row = line->row;
		fields_write(coding, row_fields,
			     &(struct row_record){ *line->row->work, *line->row });
	}
	buffer_put(coding->out, "]");
}

/* A row that disagreed with the options would be dropped or misfiled without a word. */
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
		record.row.work = work_intern(&record.work);
		row_add(interval_row(interval, record.row.work, record.row.cpu), &record.row);
	}
	row_free(&record.row);
	return !coding->expected;
}

READER(rows)
{
	return take_each(coding, json, value, read_row);
}

CODEC(rows, "a list");

WRITER(state)
{
	token_text(coding->out, flight_state_name(*(const enum flight_state *)value));
}

READER(state)
{
	for (enum flight_state state = 0; read_text(json) && state <= FLIGHT_RUNNING; state++) {
		*(enum flight_state *)value = state;
		if (!strcmp(read_text(json), flight_state_name(state)))
			return true;
	}
	return false;
}

static CODEC(state, "\"pending\" or \"running\"");

struct flight_record {
	struct work work;
	struct flight flight;
};

static bool tid_is_null(const void *tid)
{
	return !*(const int *)tid;
}

static const struct field flight_fields[] = {
	{ NULL, &work_codec, AT(flight_record, work) },
	{ "state", &state_codec, AT(flight_record, flight.state), .required = true },
	{ "count", &number_codec, AT(flight_record, flight.count), .required = true },
	{ "count_at_least", &bool_codec, AT(flight_record, flight.count_at_least) },
	{ "age_ns", &number_codec, AT(flight_record, flight.age_ns), .required = true },
	{ "at_least", &bool_codec, AT(flight_record, flight.at_least) },
	{ "cpu", &cpu_codec, AT(flight_record, flight.cpu) },
	{ "tid", &int_codec, AT(flight_record, flight.thread.pid), .is_null = tid_is_null },
	{ "comm", &comm_codec, AT(flight_record, flight.thread) },
	{ "stack", &stack_codec, AT(flight_record, flight.stack) },
	{ 0 },
};

WRITER(flights)
{
	const struct interval *interval = value;

	token_put(coding->out, "[");
	for (size_t i = 0; i < interval->nr_flights; i++) {
		const struct flight *flight = &interval->flights[i];

		fields_write(coding, flight_fields,
			     &(struct flight_record){ *flight->work, *flight });
	}
	buffer_put(coding->out, "]");
}

static bool read_flight(struct coding *coding, struct json_object *json, void *interval)
{
	struct flight_record record = { .work.number = NO_NUMBER, .flight.cpu = NO_CPU };

	if (!fields_read(coding, flight_fields, json, &record))
		return false;
	record.flight.work = work_intern(&record.work);
	interval_add_flight(interval, &record.flight);
	work_release(record.flight.work);
	return true;
}

READER(flights)
{
	return read_each(coding, json, value, read_flight);
}

CODEC(flights, "a list");
