// SPDX-License-Identifier: GPL-2.0
/* timehist: a line for each slow atom, from the kernel or from a file that timehist saved. */
#include <stdlib.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "format/json/saved.h"
#include "session/damage.h"
#include "session/session.h"
#include "session/signals.h"
#include "util/base.h"
#include "view/atom_filter.h"

struct timehist {
	const struct config *config;
	const struct format *format;
	uint64_t nr_lines;
	uint64_t nr_explained;
	struct output output;
	struct atom_filter *filter; /* NULL until writing has begun */
	struct buffer line;
	struct interval run; /* for its losses, its CPU times and its timer interrupts */
};

static int begin(struct timehist *timehist, const struct config *config, const struct scope *scope,
		 struct sink *sink)
{
	/* Each wake-up ends with a flush, so a larger buffer holds nothing back. */
	static char buffer[64 << 10];
	int err = sink_begin(sink, false);

	if (err)
		return err;
	setvbuf(sink->file, buffer, _IOFBF, sizeof(buffer));
	timehist->config = config;
	timehist->format = config->format;
	timehist->output = sink_output(sink, config, NULL);
	timehist->filter = atom_filter_new(scope);
	if (timehist->format->begin)
		timehist->format->begin(&timehist->output);
	if (timehist->format->atoms_begin)
		timehist->format->atoms_begin(&timehist->output);
	return 0;
}

static int end(struct timehist *timehist, struct sink *sink, int err)
{
	if (timehist->filter && !err)
		timehist->format->atoms_end(&timehist->output, &timehist->run);
	if (timehist->filter && timehist->format->end)
		timehist->format->end(&timehist->output);
	atom_filter_free(timehist->filter);
	free(timehist->line.data);
	interval_free(&timehist->run);
	return err ?: sink_commit(sink);
}

/* The closing lines say what a late timer interrupt can mean. */
static void note_late_timer(struct interval *run, const struct atom *atom)
{
	struct figure delay = { .count = 1, .max = { .ns = atom->delay_ns, .cpu = atom->cpu } };

	if (atom->work->class == CLASS_IRQ && atom->delay_ns != UNKNOWN_NS)
		figure_add(&interval_row(run, atom->work, ALL_CPUS)->delay, &delay);
}

static bool has_enough(const struct timehist *timehist)
{
	return timehist->config->count && timehist->nr_lines >= timehist->config->count;
}

/* Errors in writing are left for sink_flush() to find. */
static void print_atom(const struct atom *atom, void *context)
{
	struct timehist *timehist = context;
	const char *name = timehist->filter ? atom_filter_pass(timehist->filter, atom) : NULL;

	if (!name || has_enough(timehist))
		return;
	note_late_timer(&timehist->run, atom);
	timehist->format->atom(&timehist->output, &timehist->line, atom, name);
	timehist->output.last_unix_ns = atom->start_unix_ns;
	timehist->nr_lines++;
	if (atom->explanation.profile)
		timehist->nr_explained++;
	else if (timehist->config->scope.sampling.on && !timehist->config->input)
		timehist->run.lost.profiles++;
}

static void read_losses(struct timehist *timehist, struct feed *feed)
{
	struct interval next = { 0 };

	feed_read(feed, &next);
	interval_add_header(&timehist->run, &next);
	interval_free(&next);
}

static int follow_kernel(struct timehist *timehist, struct session *session)
{
	uint64_t until_ns = session->start_ns + READ_PERIOD_NS;
	enum session_event event = SESSION_WOKEN;
	int err = sink_commit(&session->sink);

	while (!err && event != SESSION_OVER) {
		event = has_enough(timehist) ? SESSION_OVER : session_wait(session, until_ns);
		if (event != SESSION_WOKEN) {
			read_losses(timehist, session->feed);
			until_ns = clock_ns(CLOCK_MONOTONIC) + READ_PERIOD_NS;
		}
		err = sink_flush(&session->sink);
	}
	return err;
}

static int trace(const struct config *config)
{
	struct timehist timehist = { 0 };
	struct session session;
	int err = session_open(&session, config);

	if (!err) {
		feed_want_atoms(session.feed, print_atom, &timehist);
		err = session_start(&session);
		err = err ?: begin(&timehist, config, &config->scope, &session.sink);
		err = err ?: follow_kernel(&timehist, &session);
	}
	return session_close(&session, end(&timehist, &session.sink, err));
}

static bool reaches(uint64_t ns, uint64_t threshold_ns)
{
	return ns != UNKNOWN_NS && ns >= threshold_ns;
}

/* The file was saved with a threshold, so the default one does not apply again. */
static bool is_slow(const struct config *config, const struct atom *atom)
{
	const struct thresholds *slower = &config->slower;

	return !config->given[OPT_SLOWER] || reaches(atom->cpu_ns, slower->cpu_ns) ||
	       reaches(atom->run_ns, slower->run_ns) || reaches(atom->delay_ns, slower->delay_ns);
}

static int follow_file(struct timehist *timehist, const struct config *config, struct saved *saved,
		       struct sink *sink)
{
	struct scope scope = config->scope;
	struct atom atom;
	int more = saved_read_atom(saved, &atom, &timehist->run);
	int err;

	if (!config->classes_named)
		scope.classes = ALL_CLASSES;
	err = more < 0 ? more : begin(timehist, config, &scope, sink);
	while (!err && more > 0) {
		if (is_slow(config, &atom))
			print_atom(&atom, timehist);
		if (ferror(sink->file) || !saved_ready(saved))
			err = sink_flush(sink);
		more = err || has_enough(timehist) ? 0
						   : saved_read_atom(saved, &atom, &timehist->run);
	}
	if (config->scope.sampling.on && timehist->nr_lines && !timehist->nr_explained)
		log_note("these atoms have no profiles: save them with timehist --profile -j");
	if (more < 0 && timehist->filter) {
		end(timehist, sink, more);
		damage_commit_partial(sink);
		return more;
	}
	return end(timehist, sink, err);
}

static int replay(const struct config *config)
{
	struct timehist timehist = { 0 };
	struct saved *saved = NULL;
	struct sink sink;
	int err = sink_open(&sink, config->output) ?: saved_open(&saved, config->input);
	int signal_fd = err ?: signals_watch(false);

	err = MIN(signal_fd, 0);
	if (!err) {
		saved_stop_on(saved, signal_fd);
		err = follow_file(&timehist, config, saved, &sink);
		close(signal_fd);
	}
	saved_close(saved);
	sink_close(&sink);
	return err;
}

int cmd_timehist(const struct config *config)
{
	return config->input ? replay(config) : trace(config);
}
