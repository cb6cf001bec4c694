// SPDX-License-Identifier: GPL-2.0
#include "condition/fail_if.h"

#include <errno.h>
#include <stdlib.h>

#include "condition/parse.h"
#include "util/base.h"
#include "view/units.h"

struct check {
	struct condition condition;
	unsigned int found; /* FOUND_*, in any report so far */
};

struct fail_if {
	struct check *checks;
	size_t nr_checks;
	bool in_intervals;
};

int fail_if_open(struct fail_if **fail_if, const struct config *config, const struct scope *scope)
{
	struct fail_if *fresh = xcalloc(1, sizeof(*fresh));
	int err = 0;

	fresh->in_intervals = config->interval_ns;
	fresh->checks = xcalloc(config->fail_ifs.count, sizeof(*fresh->checks));
	for (size_t i = 0; i < config->fail_ifs.count && !err; i++)
		err = condition_parse(&fresh->checks[fresh->nr_checks++].condition, "--fail-if",
				      config->fail_ifs.items[i], scope,
				      config->subcommand == CMD_LATENCY);
	if (err)
		fail_if_close(fresh);
	*fail_if = err ? NULL : fresh;
	return err;
}

static void tell(const struct fail_if *fail_if, const struct check *check, const struct view *view,
		 const char *finding)
{
	if (fail_if->in_intervals)
		log_note("%s held: %s in the interval from %s", check->condition.quoted, finding,
			 format_date(NUMBER_BUFFER, view->interval.start_unix_ns));
	else
		log_note("%s held: %s", check->condition.quoted, finding);
}

void fail_if_test(struct fail_if *fail_if, const struct view *view)
{
	for (size_t i = 0; i < fail_if->nr_checks; i++) {
		struct check *check = &fail_if->checks[i];
		struct texts findings = { 0 };

		check->found |= condition_test(&check->condition, view, &findings);
		for (size_t k = 0; k < findings.count; k++)
			tell(fail_if, check, view, findings.items[k]);
		texts_free(&findings);
	}
}

/* A condition that could never have held must not pass for one that did not. */
static int check_tested(const struct check *check)
{
	if (!(check->found & FOUND_NAME))
		return log_fail(-ENOENT, "%s matched no work: check the name against the report",
				check->condition.quoted);
	if ((check->found & FOUND_WORK) && !(check->found & FOUND_FIGURE))
		return log_fail(-ENODATA, "%s was never tested: no work that it matched has a %s",
				check->condition.quoted, check->condition.column.name);
	return 0;
}

int fail_if_verdict(const struct fail_if *fail_if)
{
	unsigned int found = 0;
	int err = 0;

	for (size_t i = 0; i < fail_if->nr_checks; i++) {
		err = check_tested(&fail_if->checks[i]) ?: err;
		found |= fail_if->checks[i].found;
	}
	return err ?: found & FOUND_TRUE ? EXIT_FAIL_IF : 0;
}

void fail_if_close(struct fail_if *fail_if)
{
	if (!fail_if)
		return;
	for (size_t i = 0; i < fail_if->nr_checks; i++)
		condition_free(&fail_if->checks[i].condition);
	free(fail_if->checks);
	free(fail_if);
}
