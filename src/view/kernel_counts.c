// SPDX-License-Identifier: GPL-2.0
#include "view/kernel_counts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/text.h"

#define MAX_LISTED 4

static bool is_work(const struct work *work, enum work_class class, const char *name)
{
	return work->class == class && work->name && !strcmp(work->name, name);
}

static bool work_is_net_rx(const struct work *work)
{
	return is_work(work, CLASS_SOFTIRQ, "NET_RX");
}

bool work_is_acpi(const struct work *work)
{
	return is_work(work, CLASS_IRQ, "acpi");
}

bool row_has_softnet(const struct interval *interval, const struct row *row)
{
	const struct scope *scope = &interval->scope;

	return work_is_net_rx(row->work) && interval->softnet[SOFTNET_SQUEEZED].length &&
	       !(scope->by & BY_BLAME) && !scope->nr_pids && !scope->cgroup;
}

uint64_t softnet_count(const struct interval *interval, enum softnet_counter counter, int cpu)
{
	uint64_t sum = 0;

	if (cpu != ALL_CPUS)
		return counts_get(&interval->softnet[counter], cpu);
	for_each_count(each, &interval->softnet[counter])
		sum += scope_has_cpu(&interval->scope, each->key) ? each->count : 0;
	return sum;
}

static bool has_work(const struct interval *interval, bool (*matches)(const struct work *work))
{
	for_each_row(row, interval)
		if (matches(row->work))
			return true;
	return false;
}

static int compare_counts(const void *left, const void *right)
{
	const struct keyed_count *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: COMPARE(a->key, b->key);
}

/* Appends the largest few that are not zero. Their keys are CPUs if there is a scope, else GPEs. */
static void list_largest(char **text, const struct counts *counts, const struct scope *scope)
{
	struct counts sorted = { 0 };

	for_each_count(each, counts)
		if (each->count && (!scope || scope_has_cpu(scope, each->key)))
			*APPEND(sorted.items, sorted.length) = *each;
	if (sorted.length)
		qsort(sorted.items, sorted.length, sizeof(*sorted.items), compare_counts);
	for (size_t i = 0; i < MIN(sorted.length, MAX_LISTED); i++) {
		text_append(text, "%s%" PRIu64, i ? ", " : "", sorted.items[i].count);
		text_append(text, scope ? " on CPU %d" : " from gpe%02X", sorted.items[i].key);
	}
	if (sorted.length > MAX_LISTED)
		text_append(text, ", and %zu more", sorted.length - MAX_LISTED);
	counts_free(&sorted);
}

char *describe_softnet(const struct interval *interval)
{
	static const char *const phrases[NR_SOFTNET_COUNTERS] = {
		[SOFTNET_SQUEEZED] = "Times that NET_RX was squeezed (ran out of budget)",
		[SOFTNET_DROPPED] = "Packets dropped at a full backlog",
	};
	char *text = NULL;

	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++) {
		if (!softnet_count(interval, counter, ALL_CPUS) ||
		    !has_work(interval, work_is_net_rx))
			continue;
		text_append(&text, "%s%s: ", text ? " " : "", phrases[counter]);
		list_largest(&text, &interval->softnet[counter], &interval->scope);
		text_append(&text, ".");
	}
	return text;
}

char *describe_gpes(const struct interval *interval)
{
	char *text;

	if (!interval->gpes.length || !has_work(interval, work_is_acpi))
		return NULL;
	text = xstrdup("ACPI events behind the acpi line: ");
	list_largest(&text, &interval->gpes, NULL);
	text_append(&text, ".");
	return text;
}
