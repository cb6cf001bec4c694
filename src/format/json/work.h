/* SPDX-License-Identifier: GPL-2.0 */
/* The fields that say which work a row is, and whom it is blamed on. */
#pragma once

#include "format/json/field.h"

/* Both are of a struct work, and write members into an object that is open. */
extern const struct codec work_codec;  /* its class, name and the like */
extern const struct codec blame_codec; /* its values for the scope's --by keys */

extern const struct codec source_codec; /* struct source */
extern const struct codec comm_codec;	/* of a struct task */
extern const struct field task_fields[];
extern const struct field ref_fields[]; /* struct work_ref */

/* Takes the names of a row's cgroups from its JSON, once its work has been interned. */
void cgroup_names_read(struct json_object *row, const struct work *work, unsigned int by);

/*
 * A holder, as two members of an object that is open. Reading gives the caller a reference, even
 * if a later field is bad.
 */
extern const struct codec holder_codec; /* const struct work * */

#define HOLDER_FIELDS(key)                                                              \
	(const struct field[])                                                          \
	{                                                                               \
		{ key, &source_codec, AT(blame, source) },                              \
			{ key "_stack", &stack_codec, AT(blame, source_stack) }, { 0 }, \
	}

bool task_is_null(const void *task);
bool ref_is_null(const void *ref);
