// SPDX-License-Identifier: GPL-2.0
#include "collect/sums.h"

#include "collect/names.h"
#include "util/base.h"

/* A writer can be preempted in mid-atom, so the wait for a quiet moment has an end. */
#define MAX_TRIES 100

struct seen_figure {
	uint64_t count;
	uint64_t total_ns;
	struct maximum early; /* taken from an atom that was not yet in its bucket */
	uint64_t early_holder;
	uint32_t buckets[HIST_BUCKETS];
};

struct seen {
	uint64_t untimed;
	uint64_t extras[NR_EXTRAS];
	struct seen_figure run;
	struct seen_figure delay;
};

/* One figure of a row, and what is new in it. */
struct delta {
	struct tally *tally;
	const struct peak *peak;
	const __u32 *buckets;
	struct seen_figure *seen;
	struct figure figure;
	uint64_t holder; /* of its maximum */
	uint64_t counts[HIST_BUCKETS];
};

struct seen *seen_new(void)
{
	return xcalloc(1, sizeof(struct seen));
}

/* Clearing the maximum makes the next one belong to the next interval. */
static void read_and_clear_maximum(struct delta *delta)
{
	uint64_t ns;

	while ((ns = LOAD(delta->tally->max_ns))) {
		struct peak peak = *delta->peak;

		if (!SWAP_IF(delta->tally->max_ns, ns, 0))
			continue;
		if (ns <= delta->figure.max.ns)
			return;
		delta->holder = peak.holder;
		delta->figure.max = (struct maximum){ .ns = ns,
						      .start_ns = peak.start_ns,
						      .task = names_task(&peak.task) };
		return;
	}
}

/* Reads buckets from this one down until they hold this many new atoms; says if they did. */
static bool read_buckets(struct delta *delta, unsigned int top, uint64_t expected)
{
	unsigned int first = top + 1, end = 0;
	uint64_t found = 0;

	while (first && found < expected) {
		first--;
		delta->counts[first] =
			(uint32_t)(LOAD(delta->buckets[first]) - delta->seen->buckets[first]);
		found += delta->counts[first];
		end = end ?: (delta->counts[first] ? first + 1 : 0);
	}
	while (first < end && !delta->counts[first])
		first++;
	delta->figure.count = found;
	delta->figure.histogram = (struct histogram){
		.counts = delta->counts + MIN(first, end),
		.first = first,
		.length = end - MIN(first, end),
	};
	return found == expected;
}

static void read_tally(struct delta *delta)
{
	read_and_clear_maximum(delta);
	delta->figure.total_ns = LOAD(delta->tally->total_ns) - delta->seen->total_ns;
}

/* Nothing new lies above the maximum, so a few cache lines usually tell all. */
static bool read_delta(struct delta *delta, uint64_t count)
{
	read_tally(delta);
	return read_buckets(delta, bucket_of(delta->figure.max.ns), count - delta->seen->count);
}

/* The bucket is written last and read first, so no atom is counted before its time is. */
static void read_delta_regardless(struct delta *delta)
{
	read_buckets(delta, HIST_BUCKETS - 1, UINT64_MAX);
	read_tally(delta);
}

static void add_delta(struct delta *delta, struct actors *actors, int cpu, struct figure *to)
{
	struct figure *figure = &delta->figure;
	const struct histogram *histogram = &figure->histogram;
	unsigned int top = histogram->first + histogram->length - 1;

	/* Only a reading that was never quiet can have a maximum outside its highest bucket. */
	delta->seen->early = (struct maximum){ 0 };
	if (!figure->count || bucket_of(figure->max.ns) > top) {
		delta->seen->early = figure->max;
		delta->seen->early_holder = delta->holder;
		figure->max = (struct maximum){ 0 };
		delta->holder = 0;
	}
	if (!figure->count)
		return;
	figure->max.ns = MAX(figure->max.ns, bucket_low_ns(top));
	for (unsigned int i = 0; i < histogram->length; i++)
		delta->seen->buckets[histogram->first + i] += histogram->counts[i];
	delta->seen->count += figure->count;
	delta->seen->total_ns += figure->total_ns;
	figure->max.cpu = cpu;
	if (!to->count || figure->max.ns > to->max.ns)
		figure->max.holder = actors_holder(actors, delta->holder);
	figure_add(to, figure);
}

static void open_delta(struct delta *delta, struct tally *tally, const struct peak *peak,
		       const __u32 *buckets, struct seen_figure *seen)
{
	delta->tally = tally;
	delta->peak = peak;
	delta->buckets = buckets;
	delta->seen = seen;
	delta->holder = seen->early.ns ? seen->early_holder : 0;
	delta->figure = (struct figure){ .max = seen->early };
}

uint64_t sums_read(struct sums *sums, struct seen *seen, struct actors *actors, struct row *row,
		   uint64_t *cpu_ns)
{
	struct cpu_share share = { .cpu = row->cpu };
	struct delta run, delay;
	uint64_t untimed = 0;
	bool quiet = false;

	open_delta(&run, &sums->run, &sums->run_peak, sums->run_buckets, &seen->run);
	open_delta(&delay, &sums->delay, &sums->delay_peak, sums->delay_buckets, &seen->delay);
	for (int tries = 0; !quiet && tries < MAX_TRIES; tries++) {
		uint64_t sequence = LOAD(sums->sequence);

		*cpu_ns = LOAD(sums->cpu_ns);
		untimed = LOAD(sums->untimed);
		quiet = read_delta(&run, sequence / 2 - untimed);
		quiet &= read_delta(&delay, LOAD(sums->delayed));
		quiet &= sequence % 2 == 0 && sequence == LOAD(sums->sequence);
	}
	if (!quiet) {
		read_delta_regardless(&run);
		read_delta_regardless(&delay);
	}

	share.count = run.figure.count + untimed - seen->untimed;
	seen->untimed = untimed;
	row->count += share.count;
	row_add_share(row, &share);
	add_delta(&run, actors, row->cpu, &row->run);
	add_delta(&delay, actors, row->cpu, &row->delay);
	for (int i = 0; i < NR_EXTRAS; i++) {
		uint64_t extra = LOAD(sums->extras[i]);

		row->extras[i] += extra - seen->extras[i];
		seen->extras[i] = extra;
	}
	return share.count;
}
