// SPDX-License-Identifier: GPL-2.0
#include "session/damage.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/base.h"

static void hold_message(const char *message, void *context)
{
	struct damage *damage = context;

	free(damage->message);
	damage->message = xstrdup(message);
}

int damage_read_until(struct feed *feed, struct interval *interval, struct damage *damage)
{
	int more;

	log_divert(hold_message, damage);
	more = feed_read(feed, interval);
	log_divert(NULL, NULL);
	if (more >= 0)
		return more;
	damage->err = more;
	return more == -EXDEV ? damage_report(damage) : 0;
}

int damage_report(struct damage *damage)
{
	struct damage told = *damage;

	if (told.message)
		log_note("%s", told.message);
	free(told.message);
	*damage = (struct damage){ 0 };
	return told.err;
}

int damage_commit_partial(struct sink *sink)
{
	if (!sink_is_file(sink) || access(sink->name, F_OK))
		return sink_commit(sink);
	log_note("%s is left as it was; name a new file for what could be read", sink->name);
	return 0;
}
