// SPDX-License-Identifier: GPL-2.0
#include "format/csv/atoms.h"

#include <stdlib.h>

#include "format/csv/line.h"
#include "view/describe.h"
#include "view/units.h"

void csv_atoms_begin(const struct output *output)
{
	fputs("start_s,end_s,cpu,class,name,number,module,queue,parent,run_ns,delay_ns,cpu_ns,"
	      "task,source,source_stack,holder,holder_stack,start\n",
	      output->file);
}

static void put_ns(struct buffer *line, uint64_t ns)
{
	csv_put_number(line, ns == UNKNOWN_NS ? NULL : format_fixed(NUMBER_BUFFER, ns, 0));
}

static void put_and_free(struct buffer *line, char *raw)
{
	csv_put_text(line, raw);
	free(raw);
}

void csv_atom(const struct output *output, struct buffer *line, const struct atom *atom,
	      UNUSED const char *name)
{
	const struct work *work = atom->work;
	uint64_t end_ns = atom_end_ns(atom);

	csv_put_number(line, format_instant(NUMBER_BUFFER, atom->start_ns));
	csv_put_number(line, end_ns == UNKNOWN_NS ? NULL : format_instant(NUMBER_BUFFER, end_ns));
	csv_put_number(line, format_fixed(NUMBER_BUFFER, atom->cpu, 0));
	csv_put_text(line, class_name(work->class));
	csv_put_text(line, work->name);
	csv_put_number(line,
		       work->number < 0 ? NULL : format_fixed(NUMBER_BUFFER, work->number, 0));
	csv_put_text(line, work->module);
	csv_put_text(line, work->queue);
	put_and_free(line, describe_source(&(struct source){ .work = work->parent }));
	put_ns(line, atom->run_ns);
	put_ns(line, atom->delay_ns);
	put_ns(line, atom->cpu_ns);
	put_and_free(line, describe_task(&atom->task));
	put_and_free(line, describe_source(&atom->source));
	put_and_free(line, describe_stack(atom->source_stack));
	put_and_free(line, describe_holder(atom->holder));
	put_and_free(line, describe_holder_stack(atom->holder));
	csv_put_text(line, atom->start_unix_ns
				   ? format_precise_date(NUMBER_BUFFER, atom->start_unix_ns)
				   : NULL);
	csv_write_line(line, output->file);
}

void csv_atoms_end(UNUSED const struct output *output, const struct interval *run)
{
	csv_note_losses(run);
}
