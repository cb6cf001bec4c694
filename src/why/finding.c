// SPDX-License-Identifier: GPL-2.0
#include "why/finding.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"
#include "why/evidence.h"

const char *finding_kind_name(enum finding_kind kind)
{
	static const char *const names[] = {
		[FINDING_BUSY] = "busy",	 [FINDING_STORM] = "storm",
		[FINDING_STALLED] = "stalled",	 [FINDING_STUCK] = "stuck",
		[FINDING_STARVED] = "starved",	 [FINDING_SLEEPS] = "sleeps",
		[FINDING_SQUEEZED] = "squeezed", [FINDING_STOLEN] = "stolen",
	};

	return names[kind];
}

void work_list_add(struct work_list *list, const struct work *work)
{
	*APPEND(list->all, list->count) = work_hold(work);
}

static void work_list_free(struct work_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		work_release(list->all[i]);
	free(list->all);
}

struct finding *findings_add(struct findings *findings, enum finding_kind kind,
			     const struct work *work, double score)
{
	struct finding *finding = APPEND(findings->all, findings->count);

	*finding = (struct finding){
		.kind = kind, .score = score, .work = work ? work_hold(work) : NULL, .cpu = NO_CPU
	};
	return finding;
}

void findings_remove(struct findings *findings, struct finding *finding)
{
	work_release(finding->work);
	work_release(finding->holder);
	work_release(finding->origin);
	work_list_free(&finding->related);
	work_list_free(&finding->raisers);
	free(finding->stack);
	free(finding->command);
	texts_free(&finding->sentences);
	interval_free(&finding->delayed);
	findings->count--;
	memmove(finding, finding + 1,
		(findings->all + findings->count - finding) * sizeof(*finding));
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return COMPARE(b->score, a->score) ?: strcmp(a->sentences.items[0], b->sentences.items[0]);
}

void findings_sort(struct findings *findings)
{
	if (findings->count)
		qsort(findings->all, findings->count, sizeof(*findings->all), compare_findings);
}

void findings_free(struct findings *findings)
{
	while (findings->count)
		findings_remove(findings, &findings->all[findings->count - 1]);
	free(findings->all);
}

bool finding_includes(const struct finding *finding, const struct work *work)
{
	for (size_t i = 0; i < finding->related.count; i++)
		if (same_group(work, finding->related.all[i]))
			return true;
	return same_group(work, finding->work);
}

void finding_say(struct finding *finding, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	va_end(args);
	/* Phrases such as "the task sh:99" may begin a sentence. A bare name never does. */
	text[0] = (char)toupper((unsigned char)text[0]);
	*APPEND(finding->sentences.items, finding->sentences.count) = text;
}

char *finding_text(const struct finding *finding)
{
	char *text = NULL;

	for (size_t i = 0; i < finding->sentences.count; i++)
		text_append(&text, "%s%s", i ? " " : "", finding->sentences.items[i]);
	return text;
}
