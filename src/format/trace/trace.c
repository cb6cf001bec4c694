// SPDX-License-Identifier: GPL-2.0
/* --format trace: slow atoms and what ran around them, in the Trace Event format. */
#include <stdlib.h>

#include "format/output.h"
#include "format/token.h"
#include "format/trace/tracks.h"
#include "util/text.h"
#include "view/breakdown.h"
#include "view/describe.h"

/* The format knows only processes and threads. Viewers treat id 0 as special. */
#define CPUS_PID 1
#define ATOMS_PID 2
#define TID_OF_CPU(cpu) ((cpu) + 1)

/* Slices are held back, so that those which a later atom's excerpt goes on with can be joined. */
#define MAX_PENDING_SLICES 20000
#define MAX_PENDING_BYTES (1 << 20)
#define MAX_PENDING_NS NS_PER_S

#define LINE_WIDTH 120

struct trace {
	struct tracks tracks;
	struct buffer events; /* held back too, since an arrow must come after its slices */
	struct cpu_set named;
	uint64_t pending_since_ns;
	uint64_t nr_ids;
	char *losses;
	struct interval origin; /* only its host and kernel */
};

static void put_text(struct buffer *out, const char *key, const char *text)
{
	token_key(out, key);
	token_text(out, text);
}

static void put_number(struct buffer *out, const char *key, uint64_t number)
{
	token_key(out, key);
	token_number(out, number);
}

static void put_microseconds(struct buffer *out, const char *key, uint64_t ns)
{
	token_key(out, key);
	token_put(out, format_fixed(NUMBER_BUFFER, ns, 3));
}

/* The caller may add members, and then closes it. */
static void begin_event(struct buffer *out, const char *phase, const char *name, int pid, int tid)
{
	buffer_put(out, ",\n{");
	put_text(out, "ph", phase);
	put_text(out, "name", name);
	put_number(out, "pid", pid);
	put_number(out, "tid", tid);
}

static void begin_arguments(struct buffer *out)
{
	token_key(out, "args");
	token_put(out, "{");
}

static void name_cpu(struct trace *trace, struct buffer *out, int cpu)
{
	char *name;

	if (cpus_has(&trace->named, cpu))
		return;
	cpus_add(&trace->named, cpu);
	name = xasprintf("CPU %d", cpu);
	begin_event(out, "M", "thread_name", CPUS_PID, TID_OF_CPU(cpu));
	begin_arguments(out);
	put_text(out, "name", name);
	buffer_put(out, "}}");
	begin_event(out, "M", "thread_sort_index", CPUS_PID, TID_OF_CPU(cpu));
	begin_arguments(out);
	put_number(out, "sort_index", cpu);
	buffer_put(out, "}}");
	free(name);
}

static void put_slice(struct trace *trace, struct buffer *out, const struct slice *slice)
{
	const struct work_ref *work = &slice->who.work;
	char *task = describe_task(&slice->who.task);

	name_cpu(trace, out, slice->cpu);
	begin_event(out, "X", work->name ?: task ?: NOT_RECORDED, CPUS_PID, TID_OF_CPU(slice->cpu));
	put_text(out, "cat", work->name ? class_name(work->class) : "task");
	put_microseconds(out, "ts", slice->start_ns);
	put_microseconds(out, "dur", slice->end_ns - slice->start_ns);
	buffer_put(out, "}");
	free(task);
}

static void write_buffer(struct buffer *buffer, FILE *file)
{
	if (buffer->length)
		fwrite(buffer->data, 1, buffer->length, file);
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

static void write_pending(struct trace *trace, FILE *file)
{
	struct buffer out = { 0 };
	size_t count;
	struct slice *slices = tracks_join(&trace->tracks, &count);

	for (size_t i = 0; i < count; i++)
		put_slice(trace, &out, &slices[i]);
	free(slices);
	excerpt_clear(&trace->tracks.pending);
	write_buffer(&out, file);
	write_buffer(&trace->events, file);
}

struct point {
	int cpu;
	uint64_t ns;
};

/* Each end is bound to the slice around it. */
static void put_arrow(struct trace *trace, const char *name, struct point from, struct point to)
{
	struct buffer *out = &trace->events;

	trace->nr_ids++;
	for (int is_end = 0; is_end <= 1; is_end++) {
		const struct point *point = is_end ? &to : &from;

		begin_event(out, is_end ? "f" : "s", name, CPUS_PID, TID_OF_CPU(point->cpu));
		put_text(out, "cat", "arrow");
		put_number(out, "id", trace->nr_ids);
		put_microseconds(out, "ts", point->ns);
		if (is_end)
			put_text(out, "bp", "e");
		buffer_put(out, "}");
	}
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct slice *)left)->start_ns,
		       ((const struct slice *)right)->start_ns);
}

static bool has_slice_at(const struct excerpt *excerpt, struct point point)
{
	for (size_t i = 0; i < excerpt->nr_slices; i++)
		if (excerpt->slices[i].cpu == point.cpu &&
		    excerpt->slices[i].start_ns <= point.ns &&
		    excerpt->slices[i].end_ns >= point.ns)
			return true;
	return false;
}

/* From the raise to the entry, and across each time that the atom was off its CPU. */
static void put_arrows(struct trace *trace, const struct excerpt *excerpt, uint64_t delay_ns)
{
	struct point from = { excerpt->raise_cpu, excerpt->entry_ns - delay_ns };
	struct slice *own = NULL;
	size_t count = 0;

	for (size_t i = 0; i < excerpt->nr_slices; i++)
		if (excerpt->slices[i].is_own)
			*APPEND(own, count) = excerpt->slices[i];
	if (!own)
		return;
	qsort(own, count, sizeof(*own), compare_starts);
	if (delay_ns && has_slice_at(excerpt, from))
		put_arrow(trace, "raise", from, (struct point){ own->cpu, own->start_ns });
	for (size_t i = 1; i < count; i++)
		put_arrow(trace, "resume", (struct point){ own[i - 1].cpu, own[i - 1].end_ns - 1 },
			  (struct point){ own[i].cpu, own[i].start_ns });
	free(own);
}

static void put_details(struct buffer *out, const struct atom *atom, enum atom_phase phase)
{
	struct breakdown breakdown = breakdown_make(&atom->explanation, phase, LINE_WIDTH);

	begin_arguments(out);
	put_number(out, "cpu", atom->cpu);
	if (atom->start_unix_ns)
		put_text(out, "start", format_precise_date(NUMBER_BUFFER, atom->start_unix_ns));
	if (atom->explanation.excerpt && atom->explanation.excerpt->nr_omitted)
		put_number(out, "slices left out", atom->explanation.excerpt->nr_omitted);
	token_key(out, "time");
	token_put(out, "[");
	for (size_t i = 0; i < breakdown.count; i++) {
		char *line = xasprintf("%s: %s", format_ns(NUMBER_BUFFER, breakdown.lines[i].ns),
				       breakdown.lines[i].text);

		token_text(out, line);
		free(line);
	}
	buffer_put(out, "]}");
	breakdown_free(&breakdown);
}

/* Waits and runs may overlap in any way, so each is an async slice. */
static void put_phase(struct trace *trace, const struct atom *atom, enum atom_phase phase,
		      uint64_t start_ns, uint64_t ns)
{
	char *work = describe_work(atom->work), *name = xasprintf("%s %s", work, phase_verb(phase));
	struct buffer *out = &trace->events;

	trace->nr_ids++;
	for (int is_end = 0; ns && is_end <= 1; is_end++) {
		begin_event(out, is_end ? "e" : "b", name, ATOMS_PID, ATOMS_PID);
		put_text(out, "cat", class_name(atom->work->class));
		token_key(out, "id2");
		token_put(out, "{");
		put_text(out, "local", format_fixed(NUMBER_BUFFER, trace->nr_ids, 0));
		buffer_put(out, "}");
		put_microseconds(out, "ts", start_ns + (is_end ? ns : 0));
		if (!is_end)
			put_details(out, atom, phase);
		buffer_put(out, "}");
	}
	free(name);
	free(work);
}

static void add_atom(const struct output *output, UNUSED struct buffer *line,
		     const struct atom *atom, UNUSED const char *name)
{
	const struct excerpt *excerpt = atom->explanation.excerpt;
	uint64_t entry_ns = excerpt ? excerpt->entry_ns : atom->start_ns / NS_PER_US * NS_PER_US;
	uint64_t delay_ns = atom->delay_ns == UNKNOWN_NS ? 0 : MIN(atom->delay_ns, entry_ns);
	struct trace *trace = output->state;

	if (trace->tracks.pending.nr_slices > MAX_PENDING_SLICES ||
	    trace->events.length > MAX_PENDING_BYTES ||
	    entry_ns - delay_ns > trace->pending_since_ns + MAX_PENDING_NS) {
		write_pending(trace, output->file);
		trace->pending_since_ns = entry_ns;
	}
	put_phase(trace, atom, PHASE_WAIT, entry_ns - delay_ns, delay_ns);
	put_phase(trace, atom, PHASE_RUN, entry_ns, atom->run_ns == UNKNOWN_NS ? 0 : atom->run_ns);
	if (excerpt) {
		tracks_add(&trace->tracks, excerpt);
		put_arrows(trace, excerpt, delay_ns);
	}
}

static void begin(struct output *output)
{
	output->state = xcalloc(1, sizeof(struct trace));
	fprintf(output->file,
		"{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
		"{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"CPUs\"}},\n"
		"{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"Slow atoms\"}}",
		CPUS_PID, ATOMS_PID);
}

static void note_run(const struct output *output, const struct interval *run)
{
	struct trace *trace = output->state;

	trace->losses = describe_losses(run);
	memcpy(trace->origin.host, run->host, UTS_TEXT_LEN);
	memcpy(trace->origin.kernel, run->kernel, UTS_TEXT_LEN);
	if (losses_any(&run->lost))
		log_note("%s", trace->losses);
}

/* Even a run that failed leaves a whole document. */
static void end(struct output *output)
{
	struct trace *trace = output->state;
	struct buffer *out = &trace->events;

	write_pending(trace, output->file);
	buffer_put(out, "\n],\"otherData\":{");
	put_text(out, "host", trace->origin.host);
	put_text(out, "kernel", trace->origin.kernel);
	put_text(out, "losses", trace->losses);
	buffer_put(out, "}}\n");
	write_buffer(out, output->file);
	tracks_free(&trace->tracks);
	free(trace->losses);
	free(trace);
}

const struct format trace_format = {
	.name = "trace",
	.flags = FORMAT_NEEDS_PROFILES | FORMAT_EXPLAINS_ATOMS,
	.begin = begin,
	.atom = add_atom,
	.atoms_end = note_run,
	.end = end,
};
