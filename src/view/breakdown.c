// SPDX-License-Identifier: GPL-2.0
#include "view/breakdown.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/base.h"
#include "util/text.h"
#include "view/describe.h"
#include "view/hot_paths.h"

/* A line needs this much of its wait or run. */
#define LINE_PERCENT 1

struct making {
	struct breakdown breakdown;
	uint64_t min_ns;
	uint64_t rest_ns;
	int width;
};

const char *phase_verb(enum atom_phase phase)
{
	return phase == PHASE_WAIT ? "waited" : "ran";
}

static bool starts_with(const char *stack, const char *frame)
{
	return stack && !strncmp(stack, frame, strlen(frame));
}

/* "in f <- g", "asleep in f <- g" or "in user space"; or "" without a stack. */
static char *describe_place(const struct hot_path *path, enum profile_figure figure, int width)
{
	struct hot_path place = { .stack = path->stack, .is_spread = path->is_spread };
	char *functions, *text;

	if (starts_with(place.stack, IN_USER_SPACE "\n"))
		return xstrdup("in user space");
	if (starts_with(place.stack, NOT_SAMPLED "\n"))
		return xstrdup(figure == PROFILE_SLEEP ? "off the CPU " NOT_SAMPLED
						       : "on the CPU " NOT_SAMPLED);
	if (starts_with(place.stack, ASLEEP "\n")) {
		place.stack += strlen(ASLEEP "\n");
		figure = PROFILE_SLEEP;
	}
	if (figure == PROFILE_SLEEP)
		return hot_path_describe(&place, figure, width);
	functions = hot_path_describe(&place, PROFILE_CPU, width - (int)strlen("in "));
	text = xasprintf("%s%s", *functions && *functions != '(' ? "in " : "", functions);
	free(functions);
	return text;
}

static char *describe_line(const struct hot_path *path, enum profile_figure figure,
			   const char *lead, int width)
{
	char *holder = describe_source(&path->holder), *place;
	char *text = xasprintf("%s%s", holder ? lead : "", holder ?: "");

	if (path->count > 1 && holder)
		text_append(&text, ", %" PRIu64 " runs", path->count);
	place = describe_place(path, figure, width - (int)strlen(text) - (int)strlen(", "));
	text_append(&text, "%s%s", *text && *place ? ", " : "", place);
	if (path->count > 1 && figure == PROFILE_SLEEP)
		text_append(&text, ", %" PRIu64 " times", path->count);
	free(place);
	free(holder);
	return text;
}

static void add_figure(struct making *making, const struct profile *profile,
		       enum profile_figure figure, const char *lead)
{
	struct hot_paths paths = hot_paths_find(profile, figure, making->min_ns);

	for (size_t i = 0; i < paths.count; i++)
		*APPEND(making->breakdown.lines, making->breakdown.count) = (struct breakdown_line){
			paths.all[i].ns, describe_line(&paths.all[i], figure, lead, making->width)
		};
	making->rest_ns += paths.rest_ns;
	hot_paths_free(&paths);
}

static int compare_lines(const void *left, const void *right)
{
	const struct breakdown_line *a = left, *b = right;

	return COMPARE(b->ns, a->ns) ?: strcmp(a->text, b->text);
}

struct breakdown breakdown_make(const struct explanation *explanation, enum atom_phase phase,
				int width)
{
	const struct profile *profile = explanation->profile;
	uint64_t run_ns = profile_width_ns(profile, PROFILE_CPU) +
			  profile_width_ns(profile, PROFILE_SLEEP) +
			  profile_width_ns(explanation->interruptions, PROFILE_DELAY);
	uint64_t ns = phase == PHASE_WAIT ? profile_width_ns(profile, PROFILE_DELAY) : run_ns;
	struct making making = { .min_ns = ns / 100 * LINE_PERCENT, .width = width };
	struct breakdown *made = &making.breakdown;

	if (phase == PHASE_WAIT) {
		add_figure(&making, profile, PROFILE_DELAY, "");
	} else {
		add_figure(&making, profile, PROFILE_CPU, "");
		add_figure(&making, profile, PROFILE_SLEEP, "");
		add_figure(&making, explanation->interruptions, PROFILE_DELAY, "interrupted by ");
	}
	if (made->count)
		qsort(made->lines, made->count, sizeof(*made->lines), compare_lines);
	if (making.rest_ns && making.rest_ns >= making.min_ns)
		*APPEND(made->lines, made->count) =
			(struct breakdown_line){ making.rest_ns, xstrdup("the rest") };
	return *made;
}

void breakdown_free(struct breakdown *breakdown)
{
	while (breakdown->count)
		free(breakdown->lines[--breakdown->count].text);
	free(breakdown->lines);
}
