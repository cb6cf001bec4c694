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
	uint32_t buckets[HIST_BUCKETS];
};

struct seen {
	uint64_t untimed;
	uint64_t extras[NR_EXTRAS];
	struct seen_figure run;
	struct seen_figure delay;
	struct readings *counters; /* in the same allocation */
};

/* One figure of a row, and what is new in it. */
struct gain {
	struct tally *tally;
	const struct peak *peak;
	const __u32 *buckets;
	struct seen_figure *seen;
	struct figure figure;
	uint64_t counts[HIST_BUCKETS];
};

struct seen *seen_new(bool with_counters)
{
	struct seen *seen =
		xcalloc(1, sizeof(*seen) + (with_counters ? sizeof(struct readings) : 0));

	seen->counters = (struct readings *)(seen + 1);
	return seen;
}

static void fetch_figure(const struct tally *tally, const __u32 *buckets,
			 const struct seen_figure *seen)
{
	const int per_line = 64 / sizeof(*buckets);
	int top = (int)bucket_of(LOAD(tally->max_ns));

	__builtin_prefetch(seen, 1);
	for (int bucket = top; bucket > MAX(top - 2 * per_line, 0); bucket -= per_line) {
		__builtin_prefetch(&buckets[bucket]);
		__builtin_prefetch(&seen->buckets[bucket], 1);
	}
}

void sums_fetch(const struct sums *sums, const struct seen *seen)
{
	__builtin_prefetch(&sums->run_peak);
	__builtin_prefetch(&sums->delay_peak);
	fetch_figure(&sums->run, sums->run_buckets, &seen->run);
	fetch_figure(&sums->delay, sums->delay_buckets, &seen->delay);
}

/* Clearing the maximum makes the next one belong to the next interval. */
static void take_maximum(struct gain *gain)
{
	uint64_t ns;

	while ((ns = LOAD(gain->tally->max_ns))) {
		struct peak peak = *gain->peak;

		if (!SWAP_IF(gain->tally->max_ns, ns, 0))
			continue;
		if (ns > gain->figure.max.ns)
			gain->figure.max = (struct maximum){ .ns = ns,
							     .start_ns = peak.start_ns,
							     .task = names_task(&peak.task) };
		return;
	}
}

/* Reads buckets from this one down until they hold this many new atoms; says if they did. */
static bool read_buckets(struct gain *gain, unsigned int top, uint64_t expected)
{
	unsigned int first = top + 1, end = 0;
	uint64_t found = 0;

	while (first && found < expected) {
		first--;
		gain->counts[first] =
			(uint32_t)(LOAD(gain->buckets[first]) - gain->seen->buckets[first]);
		found += gain->counts[first];
		end = end ?: (gain->counts[first] ? first + 1 : 0);
	}
	while (first < end && !gain->counts[first])
		first++;
	gain->figure.count = found;
	gain->figure.histogram = (struct histogram){
		.counts = gain->counts + MIN(first, end),
		.first = first,
		.length = end - MIN(first, end),
	};
	return found == expected;
}

static void read_tally(struct gain *gain)
{
	take_maximum(gain);
	gain->figure.total_ns = LOAD(gain->tally->total_ns) - gain->seen->total_ns;
}

/* Nothing new lies above the maximum, so a few cache lines usually tell all. */
static bool read_gain(struct gain *gain, uint64_t count)
{
	read_tally(gain);
	return read_buckets(gain, bucket_of(gain->figure.max.ns), count - gain->seen->count);
}

/* The bucket is written last and read first, so no atom is counted before its time is. */
static void read_gain_regardless(struct gain *gain)
{
	read_buckets(gain, HIST_BUCKETS - 1, UINT64_MAX);
	read_tally(gain);
}

static void add_gain(struct gain *gain, int cpu, struct figure *to)
{
	struct figure *figure = &gain->figure;
	const struct histogram *histogram = &figure->histogram;
	unsigned int top = histogram->first + histogram->length - 1;

	/* Only a reading that was never quiet can have a maximum outside its highest bucket. */
	gain->seen->early = (struct maximum){ 0 };
	if (!figure->count || bucket_of(figure->max.ns) > top) {
		gain->seen->early = figure->max;
		figure->max = (struct maximum){ 0 };
	}
	if (!figure->count)
		return;
	figure->max.ns = MAX(figure->max.ns, bucket_low_ns(top));
	for (unsigned int i = 0; i < histogram->length; i++)
		gain->seen->buckets[histogram->first + i] += histogram->counts[i];
	gain->seen->count += figure->count;
	gain->seen->total_ns += figure->total_ns;
	figure->max.cpu = cpu;
	figure_add(to, figure);
}

static void open_gain(struct gain *gain, struct tally *tally, const struct peak *peak,
		      const __u32 *buckets, struct seen_figure *seen)
{
	gain->tally = tally;
	gain->peak = peak;
	gain->buckets = buckets;
	gain->seen = seen;
	gain->figure = (struct figure){ .max = seen->early };
}

uint64_t sums_take(struct sums *sums, struct seen *seen, struct row *row, uint64_t *cpu_ns)
{
	struct cpu_share share = { .cpu = row->cpu };
	struct gain run, delay;
	uint64_t untimed = 0;
	bool quiet = false;

	open_gain(&run, &sums->run, &sums->run_peak, sums->run_buckets, &seen->run);
	open_gain(&delay, &sums->delay, &sums->delay_peak, sums->delay_buckets, &seen->delay);
	for (int tries = 0; !quiet && tries < MAX_TRIES; tries++) {
		uint64_t steps = LOAD(sums->steps);

		*cpu_ns = LOAD(sums->cpu_ns);
		untimed = LOAD(sums->untimed);
		quiet = read_gain(&run, steps / 2 - untimed);
		quiet &= read_gain(&delay, LOAD(sums->delayed));
		quiet &= steps % 2 == 0 && steps == LOAD(sums->steps);
	}
	if (!quiet) {
		read_gain_regardless(&run);
		read_gain_regardless(&delay);
	}

	share.count = run.figure.count + untimed - seen->untimed;
	seen->untimed = untimed;
	row->count += share.count;
	row_add_share(row, &share);
	add_gain(&run, row->cpu, &row->run);
	add_gain(&delay, row->cpu, &row->delay);
	for (int i = 0; i < NR_EXTRAS; i++) {
		uint64_t extra = LOAD(sums->extras[i]);

		row->extras[i] += extra - seen->extras[i];
		seen->extras[i] = extra;
	}
	return share.count;
}

void sums_take_counters(const struct readings *readings, struct seen *seen, struct row *row)
{
	struct counters gains;
	struct readings now = *readings;

	for (int i = 0; i < MAX_COUNTERS; i++) {
		const struct reading *before = &seen->counters->of[i];

		gains.of[i] = (struct counter){
			.raw = now.of[i].raw - before->raw,
			.enabled_ns = now.of[i].enabled_ns - before->enabled_ns,
			.running_ns = now.of[i].running_ns - before->running_ns,
		};
	}
	*seen->counters = now;
	counters_add(&row->counters, &gains);
}
