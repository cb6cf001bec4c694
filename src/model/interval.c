// SPDX-License-Identifier: GPL-2.0
#include "model/interval.h"

#include <stdlib.h>
#include <string.h>

#include "util/base.h"

/* The index entry of a row; or, if there is no such row, the free entry where it belongs. */
static uint32_t *index_entry(const struct interval *interval, const struct work *work, int cpu)
{
	for (uint32_t at = row_hash(work, cpu);; at++) {
		uint32_t *entry = &interval->index[at & (interval->index_size - 1)];

		if (!*entry || (interval->rows[*entry - 1].work == work &&
				interval->rows[*entry - 1].cpu == cpu))
			return entry;
	}
}

static void index_grow(struct interval *interval)
{
	free(interval->index);
	interval->index_size = MAX(64, 4 * interval->index_size);
	interval->index = xcalloc(interval->index_size, sizeof(*interval->index));
	for (size_t i = 0; i < interval->nr_rows; i++)
		*index_entry(interval, interval->rows[i].work, interval->rows[i].cpu) = i + 1;
}

struct row *interval_find(const struct interval *interval, const struct work *work, int cpu)
{
	uint32_t number = interval->index ? *index_entry(interval, work, cpu) : 0;

	return number ? &interval->rows[number - 1] : NULL;
}

struct row *interval_row(struct interval *interval, const struct work *work, int cpu)
{
	uint32_t *entry;

	if (2 * interval->nr_rows >= interval->index_size)
		index_grow(interval);
	entry = index_entry(interval, work, cpu);
	if (!*entry) {
		*APPEND(interval->rows, interval->nr_rows) =
			(struct row){ .work = work_hold(work), .cpu = cpu };
		*entry = interval->nr_rows;
	}
	return &interval->rows[*entry - 1];
}

void interval_join_rows(struct interval *interval)
{
	struct row *rows = interval->rows;
	size_t nr_rows = interval->nr_rows;

	interval->rows = NULL;
	interval->nr_rows = interval->index_size = 0;
	for (size_t i = 0; i < nr_rows; i++) {
		row_add(interval_row(interval, rows[i].work, rows[i].cpu), &rows[i]);
		row_free(&rows[i]);
	}
	free(rows);
}

static void free_flight(struct flight *flight)
{
	work_release(flight->work);
	free(flight->stack);
}

void interval_add_flight(struct interval *interval, const struct flight *flight)
{
	struct flight *copy = APPEND(interval->flights, interval->nr_flights);

	*copy = *flight;
	copy->work = work_hold(flight->work);
	copy->stack = xstrdup(flight->stack);
}

/* Gives 0 for two flights that are to be joined. */
static int compare_identities(const struct flight *a, const struct flight *b,
			      const struct scope *scope)
{
	int order = COMPARE((uintptr_t)a->work, (uintptr_t)b->work) ?: COMPARE(a->state, b->state);

	return order || !(scope->by & BY_CPU) ? order : COMPARE(a->cpu, b->cpu);
}

static int compare_flights(const void *left, const void *right, void *scope)
{
	const struct flight *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_identities(a, b, scope) ?: COMPARE(b->age_ns, a->age_ns) ?: COMPARE(a, b);
}

void interval_join_flights(struct interval *interval)
{
	struct flight **sorted = xcalloc(interval->nr_flights, sizeof(void *)), *oldest = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < interval->nr_flights; i++)
		sorted[i] = &interval->flights[i];
	qsort_r(sorted, interval->nr_flights, sizeof(void *), compare_flights, &interval->scope);
	for (size_t i = 0; i < interval->nr_flights; i++) {
		if (!oldest || compare_identities(oldest, sorted[i], &interval->scope)) {
			oldest = sorted[i];
			continue;
		}
		oldest->count += sorted[i]->count;
		oldest->count_at_least |= sorted[i]->count_at_least;
		free_flight(sorted[i]);
		sorted[i]->work = NULL;
	}
	for (size_t i = 0; i < interval->nr_flights; i++)
		if (interval->flights[i].work)
			interval->flights[kept++] = interval->flights[i];
	interval->nr_flights = kept;
	free(sorted);
}

static void free_flights(struct interval *interval)
{
	for (size_t i = 0; i < interval->nr_flights; i++)
		free_flight(&interval->flights[i]);
	free(interval->flights);
	interval->flights = NULL;
	interval->nr_flights = 0;
}

/* Where, when and with which options the interval began. */
static void copy_origin(struct interval *to, const struct interval *from)
{
	memcpy(to->host, from->host, sizeof(to->host));
	memcpy(to->kernel, from->kernel, sizeof(to->kernel));
	to->start_unix_ns = from->start_unix_ns;
	to->start_ns = from->start_ns;
	scope_copy(&to->scope, &from->scope);
}

struct texts interval_untraced(const struct interval *interval)
{
	char list[UNTRACED_LEN], *rest;
	struct texts vectors = { 0 };

	memcpy(list, interval->untraced, sizeof(list));
	for (char *vector = strtok_r(list, ",", &rest); vector; vector = strtok_r(NULL, ",", &rest))
		texts_add(&vectors, vector);
	return vectors;
}

bool interval_add_untraced(struct interval *interval, const char *vector)
{
	struct texts known = interval_untraced(interval);
	bool is_known = texts_has(&known, vector);
	size_t used = strlen(interval->untraced);
	const char *comma = used ? "," : "";

	texts_free(&known);
	if (is_known)
		return true;
	if (used + strlen(comma) + strlen(vector) >= UNTRACED_LEN)
		return false;
	stpcpy(stpcpy(interval->untraced + used, comma), vector);
	return true;
}

bool interval_is_complete(const struct interval *interval)
{
	return !losses_any(&interval->lost) && !interval->untraced[0];
}

void interval_add_header(struct interval *sum, const struct interval *next)
{
	struct texts vectors = interval_untraced(next);

	/* A sum begins where its first stretch of time does. */
	if (!sum->elapsed_ns)
		copy_origin(sum, next);
	cpus_unite(&sum->online, &next->online);
	sum->elapsed_ns += next->elapsed_ns;
	cpu_times_add(&sum->cpu_times, &next->cpu_times);
	losses_add(&sum->lost, &next->lost);
	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++)
		counts_add(&sum->softnet[counter], &next->softnet[counter]);
	counts_add(&sum->gpes, &next->gpes);
	sum->has_wakeups |= next->has_wakeups;
	for (size_t i = 0; i < vectors.count; i++)
		interval_add_untraced(sum, vectors.items[i]);
	texts_free(&vectors);
}

void interval_add(struct interval *sum, const struct interval *next)
{
	interval_add_header(sum, next);
	for_each_row(row, next)
		row_add(interval_row(sum, row->work, row->cpu), row);
	free_flights(sum);
	for (size_t i = 0; i < next->nr_flights; i++)
		interval_add_flight(sum, &next->flights[i]);
}

void interval_free(struct interval *interval)
{
	for_each_row(row, interval)
		row_free(row);
	free(interval->rows);
	free(interval->index);
	free_flights(interval);
	cpu_times_free(&interval->cpu_times);
	scope_free(&interval->scope);
	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++)
		counts_free(&interval->softnet[counter]);
	counts_free(&interval->gpes);
	*interval = (struct interval){ 0 };
}
