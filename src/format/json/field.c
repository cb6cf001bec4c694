// SPDX-License-Identifier: GPL-2.0
/* Walks a table of fields, and holds the codecs of plain values. */
#include "format/json/field.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "util/text.h"
#include "view/describe.h"
#include "view/units.h"

/* The kernel's stacks stop at 127. */
#define MAX_FRAMES 1000

void members_write(struct coding *coding, const struct field *fields, const void *base)
{
	for (const struct field *field = fields; field->codec; field++) {
		const void *value = (const char *)base + field->offset;

		if (field->present && !field->present(coding, field, base))
			continue;
		if (field->key)
			token_key(coding->out, field->key);
		if (field->is_null && field->is_null(value))
			token_put(coding->out, "null");
		else
			field->codec->write(coding, field, value);
	}
}

void fields_write(struct coding *coding, const struct field *fields, const void *base)
{
	token_put(coding->out, "{");
	members_write(coding, fields, base);
	buffer_put(coding->out, "}");
}

/* Puts a key or an index, which it frees, before the path to a bad value. Always false. */
static bool fail_in(struct coding *coding, char *outer)
{
	text_append(&outer, "%s", coding->where ? coding->where : "");
	free(coding->where);
	coding->where = outer;
	return false;
}

static bool may_lack_value(const struct field *field, struct json_object *json)
{
	return !field->required ||
	       (field->nullable && json_object_object_get_ex(json, field->key, NULL));
}

bool fields_read(struct coding *coding, const struct field *fields, struct json_object *json,
		 void *base)
{
	if (!json_object_is_type(json, json_type_object)) {
		coding->expected = object_codec.expected;
		return false;
	}
	for (const struct field *field = fields; field->codec; field++) {
		const struct codec *codec = field->codec;
		struct json_object *value;

		if (!codec->read || (field->present && !field->present(coding, field, base)))
			continue;
		value = field->key ? json_object_object_get(json, field->key) : json;
		if (value ? codec->read(coding, field, value, (char *)base + field->offset)
			  : may_lack_value(field, json))
			continue;
		if (!coding->expected)
			coding->expected = codec->expected;
		return field->key && fail_in(coding, xasprintf(".%s", field->key));
	}
	return true;
}

bool read_each(struct coding *coding, struct json_object *array, void *value,
	       element_reader read_one)
{
	if (!json_object_is_type(array, json_type_array))
		return false;
	for (size_t i = 0, count = json_object_array_length(array); i < count; i++)
		if (!read_one(coding, json_object_array_get_idx(array, i), value))
			return coding->expected && fail_in(coding, xasprintf("[%zu]", i));
	return true;
}

bool read_number(struct json_object *json, uint64_t max, uint64_t *number)
{
	double real;

	if (json_object_is_type(json, json_type_int)) {
		*number = json_object_get_uint64(json);
		return json_object_get_int64(json) >= 0 && *number <= max;
	}
	/* A file that has been through jq or a spreadsheet may say 1e+17, or 5.0. */
	real = json_object_is_type(json, json_type_double) ? json_object_get_double(json) : NAN;
	if (!(real >= 0 && real < (double)max && real == floor(real)))
		return false;
	*number = (uint64_t)real;
	return true;
}

const char *read_text(struct json_object *json)
{
	return json_object_is_type(json, json_type_string) ? json_object_get_string(json) : NULL;
}

WRITER(object)
{
	if (field->key)
		fields_write(coding, field->members, value);
	else
		members_write(coding, field->members, value);
}

READER(object)
{
	return fields_read(coding, field->members, json, value);
}

CODEC(object, "an object");

WRITER(number)
{
	token_number(coding->out, *(const uint64_t *)value);
}

READER(number)
{
	return read_number(json, UINT64_MAX, value);
}

CODEC(number, "a whole number from 0 up");

WRITER(int)
{
	if (*(const int *)value < 0)
		token_put(coding->out, "null");
	else
		token_number(coding->out, *(const int *)value);
}

static bool read_below(struct json_object *json, int max, int *value)
{
	uint64_t number;

	if (!read_number(json, max, &number))
		return false;
	*value = (int)number;
	return true;
}

READER(int)
{
	return read_below(json, INT_MAX, value);
}

CODEC(int, "a whole number from 0 up");

READER(cpu)
{
	return read_below(json, MAX_CPUS - 1, value);
}

const struct codec cpu_codec = { "a CPU's number", int_write, cpu_read };

WRITER(bool)
{
	token_put(coding->out, *(const bool *)value ? "true" : "false");
}

READER(bool)
{
	*(bool *)value = json_object_get_boolean(json);
	return json_object_is_type(json, json_type_boolean);
}

CODEC(bool, "true or false");

WRITER(text)
{
	token_text(coding->out, *(const char *const *)value);
}

READER(text)
{
	*(const char **)value = read_text(json);
	return read_text(json);
}

CODEC(text, "text");

WRITER(chars)
{
	char text[UTS_TEXT_LEN + 1];

	*(char *)mempcpy(text, value, field->argument) = '\0';
	token_text(coding->out, text[0] ? text : NULL);
}

READER(chars)
{
	const char *text = read_text(json);
	char *chars = value;
	/* Text that is too long for the array grew by the escapes of text_utf8(), so undo them. */
	bool escaped = text && strlen(text) >= field->argument;

	for (size_t i = 0; text && *text && i < field->argument - 1; i++) {
		if (escaped && !strncmp(text, "\\x", 2) &&
		    strspn(text + 2, "0123456789abcdef") >= 2) {
			chars[i] = (char)strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += 4;
		} else {
			chars[i] = *text++;
		}
	}
	return text;
}

CODEC(chars, "text");

WRITER(constant)
{
	token_put(coding->out, field->constant);
}

const struct codec constant_codec = { .write = constant_write };

WRITER(class)
{
	token_text(coding->out, class_name(*(const enum work_class *)value));
}

READER(class)
{
	int class = read_text(json) ? class_find(read_text(json)) : -1;

	*(enum work_class *)value = MAX(class, 0);
	return class >= 0;
}

CODEC(class, "a class that this version knows");

WRITER(instant)
{
	token_put(coding->out, format_instant(NUMBER_BUFFER, *(const uint64_t *)value));
}

READER(instant)
{
	double seconds = json_object_get_double(json);

	if ((!json_object_is_type(json, json_type_double) &&
	     !json_object_is_type(json, json_type_int)) ||
	    !(seconds >= 0 && seconds < (double)(UINT64_MAX / NS_PER_S)))
		return false;
	*(uint64_t *)value = (uint64_t)llround(seconds * 1e6) * NS_PER_US;
	return true;
}

CODEC(instant, "a time in seconds");

WRITER(date)
{
	token_text(coding->out, format_date(NUMBER_BUFFER, *(const uint64_t *)value));
}

READER(date)
{
	struct tm date = { 0 }, zone = { 0 };
	char *rest = read_text(json) ? strptime(read_text(json), "%Y-%m-%d", &date) : NULL;
	double fraction;
	time_t seconds;

	rest = rest ? strptime(rest + (*rest == 'T'), " %T", &date) : NULL;
	fraction = rest && *rest == '.' ? strtod(rest, &rest) : 0;
	rest = rest ? strptime(rest, "%z", &zone) : NULL;
	seconds = timegm(&date) - zone.tm_gmtoff;
	if (!rest || *rest || seconds < 0 || (uint64_t)seconds >= UINT64_MAX / NS_PER_S ||
	    fraction >= 1)
		return false;
	*(uint64_t *)value = seconds * NS_PER_S + llround(fraction * 1e6) * NS_PER_US;
	return true;
}

CODEC(date, "a date such as 2027-01-02T06:55:08.120Z");

WRITER(precise_date)
{
	token_text(coding->out, format_precise_date(NUMBER_BUFFER, *(const uint64_t *)value));
}

const struct codec precise_date_codec = { "a date such as 2027-01-02T06:55:08.120004Z",
					  precise_date_write, date_read };

WRITER(stack)
{
	const char *stack = *(const char *const *)value;
	int length;

	token_put(coding->out, stack ? "[" : "null");
	for_each_frame(frame, length, stack) {
		char *name = xasprintf("%.*s", length, frame);

		token_text(coding->out, name);
		free(name);
	}
	buffer_put(coding->out, stack ? "]" : "");
}

static bool read_frame(UNUSED struct coding *coding, struct json_object *json, void *stack)
{
	if (!read_text(json))
		return false;
	buffer_put(stack, read_text(json));
	buffer_put(stack, "\n");
	return true;
}

READER(stack)
{
	struct buffer stack = { 0 };
	bool good = read_each(coding, json, &stack, read_frame) &&
		    json_object_array_length(json) <= MAX_FRAMES;

	buffer_add(&stack, "", 1);
	*APPEND(coding->scratch.items, coding->scratch.count) = stack.data;
	*(const char **)value = stack.data;
	return good;
}

CODEC(stack, "a list of at most 1000 function names");
