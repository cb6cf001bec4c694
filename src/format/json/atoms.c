// SPDX-License-Identifier: GPL-2.0
#include "format/json/atoms.h"

#include <stdlib.h>

#include "format/json/explanation.h"
#include "format/json/report.h"
#include "format/json/work.h"

static bool is_unknown(const void *ns)
{
	return *(const uint64_t *)ns == UNKNOWN_NS;
}

static bool has_no_date(const void *unix_ns)
{
	return !*(const uint64_t *)unix_ns;
}

const struct field atom_fields[] = {
	SCHEMA_FIELD,
	TYPE_FIELD("atom"),
	{ NULL, &work_codec, AT(atom_record, work) },
	{ "cpu", &cpu_codec, AT(atom_record, atom.cpu), .required = true },
	{ "start", &precise_date_codec, AT(atom_record, atom.start_unix_ns),
	  .is_null = has_no_date },
	{ "start_s", &instant_codec, AT(atom_record, atom.start_ns), .required = true },
	{ "run_ns", &number_codec, AT(atom_record, atom.run_ns), .is_null = is_unknown },
	{ "cpu_ns", &number_codec, AT(atom_record, atom.cpu_ns), .required = true },
	{ "delay_ns", &number_codec, AT(atom_record, atom.delay_ns), .is_null = is_unknown },
	{ "task", &object_codec, AT(atom_record, atom.task), .members = task_fields,
	  .is_null = task_is_null },
	{ "source", &source_codec, AT(atom_record, atom.source) },
	{ "source_stack", &stack_codec, AT(atom_record, atom.source_stack) },
	{ NULL, &holder_codec, AT(atom_record, atom.holder), .members = HOLDER_FIELDS("holder") },
	{ NULL, &object_codec, AT(atom_record, atom.explanation), .members = explanation_fields },
	{ 0 },
};

void json_atom(const struct output *output, struct buffer *line, const struct atom *atom,
	       UNUSED const char *name)
{
	fields_write(&(struct coding){ .out = line }, atom_fields,
		     &(struct atom_record){ *atom->work, *atom });
	buffer_write_line(line, output->file);
}

void json_atoms_end(const struct output *output, const struct interval *run)
{
	struct buffer line = { 0 };

	fields_write(&(struct coding){ .out = &line }, end_fields, run);
	buffer_write_line(&line, output->file);
	free(line.data);
}
