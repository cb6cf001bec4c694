// SPDX-License-Identifier: GPL-2.0
#include "format/json/flight.h"

#include "format/json/work.h"
#include "view/describe.h"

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
