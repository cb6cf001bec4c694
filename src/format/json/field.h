/* SPDX-License-Identifier: GPL-2.0 */
/* A table of fields says how a struct is both written and read. */
#pragma once

#include <json.h>

#include "format/token.h"
#include "model/interval.h"

struct field;
struct view;

/* The state of one object's writing or reading. */
struct coding {
	const struct scope *scope;
	const struct view *view; /* writing a report */
	const struct row *row;	 /* the one that is being written */
	bool with_findings;	 /* writing a report */
	struct buffer *out;	 /* writing */
	struct texts scratch;	 /* reading: strings that must last until they are interned */
	char *where;		 /* reading: the path to a bad value, as ".works[3].count" */
	const char *expected;	 /* and what it should have been */
};

struct codec {
	const char *expected; /* completes "... is not" */
	void (*write)(struct coding *coding, const struct field *field, const void *value);
	/* Never given null. It is NULL for what is worked out from other fields. */
	bool (*read)(struct coding *coding, const struct field *field, struct json_object *json,
		     void *value);
};

/* A table of these ends with a zeroed one. Null and a missing key leave the struct as it was. */
struct field {
	const char *key; /* NULL: the members of its value belong to this object */
	const struct codec *codec;
	size_t offset;
	const struct field *members; /* of an object */
	const char *constant;	     /* JSON, for constant_codec */
	unsigned int argument;	     /* the codec's own, or that of present() */
	bool required;
	bool nullable; /* a required key that may be null */
	/* Both are optional. The first is given the enclosing struct, and the second the value. */
	bool (*present)(const struct coding *coding, const struct field *field, const void *base);
	bool (*is_null)(const void *value);
};

#define SCHEMA_VERSION 1

/* The first two fields of every object in a file. */
#define SCHEMA_FIELD                                                           \
	{                                                                      \
		"schema", &constant_codec, .constant = AS_TEXT(SCHEMA_VERSION) \
	}
#define TYPE_FIELD(name)                                            \
	{                                                           \
		"type", &constant_codec, .constant = "\"" name "\"" \
	}

#define QUOTE(token) #token
#define AS_TEXT(macro) QUOTE(macro)

#define AT(type, member) .offset = offsetof(struct type, member)

/* The first writes an object, and the second only its members, into one that is open. */
void fields_write(struct coding *coding, const struct field *fields, const void *base);
void members_write(struct coding *coding, const struct field *fields, const void *base);
bool fields_read(struct coding *coding, const struct field *fields, struct json_object *json,
		 void *base);

/* For codecs. */
bool read_number(struct json_object *json, uint64_t max, uint64_t *number);
const char *read_text(struct json_object *json); /* NULL if it is not text */

/* Calls read_one() for each element of a list, until one fails. */
typedef bool (*element_reader)(struct coding *coding, struct json_object *json, void *value);
bool read_each(struct coding *coding, struct json_object *array, void *value,
	       element_reader read_one);

/* WRITER(x) and READER(x) begin the two halves of x_codec, and CODEC(x, ...) joins them. */
#define WRITER(name)                                                                             \
	static void name##_write(UNUSED struct coding *coding, UNUSED const struct field *field, \
				 UNUSED const void *value)
#define READER(name)                                                                            \
	static bool name##_read(UNUSED struct coding *coding, UNUSED const struct field *field, \
				struct json_object *json, UNUSED void *value)
#define CODEC(name, expected) \
	const struct codec name##_codec = { expected, name##_write, name##_read }

extern const struct codec object_codec, constant_codec, bool_codec, class_codec;
extern const struct codec number_codec, instant_codec, date_codec; /* uint64_t */
extern const struct codec precise_date_codec;
extern const struct codec int_codec, cpu_codec;	   /* int; null if negative */
extern const struct codec text_codec, stack_codec; /* const char *, not owned */
extern const struct codec chars_codec;		   /* char[argument]; null if empty */
