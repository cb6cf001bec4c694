// SPDX-License-Identifier: GPL-2.0
/* timehist: a line for each slow atom, from the kernel or from a file that timehist saved. */
#include <unistd.h>

#include "cmd/cmd.h"
#include "output/atoms.h"
#include "output/saved.h"
#include "session/damage.h"
#include "session/session.h"
#include "session/signals.h"
#include "util/base.h"

struct timehist {
	struct atom_printer *printer;
	struct interval sum; /* only for its losses */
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
	timehist->printer = atoms_begin(config, scope, sink);
	return 0;
}

static int end(struct timehist *timehist, struct sink *sink, int err)
{
	if (timehist->printer)
		atoms_end(timehist->printer, err ? NULL : &timehist->sum.lost);
	interval_free(&timehist->sum);
	return err ?: sink_commit(sink);
}

static void on_atom(const struct atom *atom, void *context)
{
	struct timehist *timehist = context;

	if (timehist->printer)
		atoms_print(timehist->printer, atom);
}

static void take_losses(struct timehist *timehist, struct feed *feed)
{
	struct interval step = { 0 };

	feed_read(feed, &step);
	interval_add(&timehist->sum,
		     &(struct interval){ .scope.classes = ALL_CLASSES, .lost = step.lost });
	interval_free(&step);
}

static int follow_kernel(struct timehist *timehist, struct session *session)
{
	uint64_t until_ns = session->start_ns + READ_PERIOD_NS;
	enum session_event event = SESSION_WOKEN;
	int err = sink_commit(&session->sink);

	while (!err && event != SESSION_OVER) {
		event = session_wait(session, until_ns);
		if (event != SESSION_WOKEN) {
			take_losses(timehist, session->feed);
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
		feed_want_atoms(session.feed, on_atom, &timehist);
		err = session_start(&session) ?: begin(&timehist, config, &config->scope, &session.sink) ?:
		      follow_kernel(&timehist, &session);
	}
	return session_close(&session, end(&timehist, &session.sink, err));
}

static bool reaches(uint64_t ns, uint64_t threshold_ns)
{
	return ns != UNKNOWN_NS && ns >= threshold_ns;
}

/* The file has had its threshold, so only one that was asked for applies now. */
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
	int more = saved_read_atom(saved, &atom, &timehist->sum);
	int err;

	if (!config->classes_named)
		scope.classes = ALL_CLASSES;
	err = more < 0 ? more : begin(timehist, config, &scope, sink);
	while (!err && more > 0) {
		if (is_slow(config, &atom))
			atoms_print(timehist->printer, &atom);
		if (ferror(sink->file) || !saved_ready(saved))
			err = sink_flush(sink);
		more = err ? 0 : saved_read_atom(saved, &atom, &timehist->sum);
	}
	if (more < 0 && timehist->printer) {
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
