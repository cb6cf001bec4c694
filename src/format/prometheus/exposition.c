// SPDX-License-Identifier: GPL-2.0
/* A scrape can have 60,000 lines, so samples are written without printf(). */
#include "format/prometheus/exposition.h"

#include <stdlib.h>
#include <string.h>

#include "format/prometheus/labels.h"
#include "model/container.h"
#include "model/extra.h"
#include "util/base.h"
#include "view/units.h"

#define SECOND_DIGITS 9

/* Every other power of two from 1 us to 1 s. Each is an edge of our own buckets. */
static const struct {
	uint64_t ns;
	const char *label;
} bounds[] = {
	{ 1ULL << 10, ",le=\"1.024e-06\"" },   { 1ULL << 12, ",le=\"4.096e-06\"" },
	{ 1ULL << 14, ",le=\"1.6384e-05\"" },  { 1ULL << 16, ",le=\"6.5536e-05\"" },
	{ 1ULL << 18, ",le=\"0.000262144\"" }, { 1ULL << 20, ",le=\"0.001048576\"" },
	{ 1ULL << 22, ",le=\"0.004194304\"" }, { 1ULL << 24, ",le=\"0.016777216\"" },
	{ 1ULL << 26, ",le=\"0.067108864\"" }, { 1ULL << 28, ",le=\"0.268435456\"" },
	{ 1ULL << 30, ",le=\"1.073741824\"" },
};

static const struct {
	const char *prefix;
	const char *subject;
} kinds[] = {
	[SERIES_WORK] = { "work", "kernel work" },
	[SERIES_PART] = { "part", "works that another calls, and whose time it includes" },
	[SERIES_TASK] = { "sched", "tasks" },
};

/* A metric's type, and whether its values come in nanoseconds, to be written as seconds. */
struct metric_type {
	const char *name;
	bool is_time;
};

#define COUNTER ((struct metric_type){ "counter", false })
#define TIME_COUNTER ((struct metric_type){ "counter", true })
#define GAUGE ((struct metric_type){ "gauge", false })
#define TIME_GAUGE ((struct metric_type){ "gauge", true })
#define TIME_HISTOGRAM ((struct metric_type){ "histogram", true })

/* A metric that is being written. It is declared with its first sample, so an empty one is not. */
struct family {
	struct buffer *out;
	char name[64];
	struct metric_type type;
	const char *help;
	const char *subject; /* ends the help, if set */
	bool declared;
};

static struct family family_of(struct buffer *out, struct metric_type type, const char *prefix,
			       const char *name, const char *help)
{
	struct family family = { .out = out, .type = type, .help = help };

	snprintf(family.name, sizeof(family.name), "kworkbpf_%s_%s", prefix, name);
	return family;
}

static void put_value(struct buffer *out, uint64_t value, bool in_seconds)
{
	char digits[NUMBER_LEN];

	buffer_put(out, " ");
	buffer_put(out, format_fixed(digits, value, in_seconds ? SECOND_DIGITS : 0));
	buffer_put(out, "\n");
}

static void declare(struct family *family)
{
	char *text =
		xasprintf("# HELP %s %s%s.\n# TYPE %s %s\n", family->name, family->help,
			  family->subject ? family->subject : "", family->name, family->type.name);

	buffer_put(family->out, text);
	family->declared = true;
	free(text);
}

static void put_name(struct family *family, const char *suffix, const char *labels,
		     const char *more_labels)
{
	struct buffer *out = family->out;

	if (!family->declared)
		declare(family);
	buffer_put(out, family->name);
	buffer_put(out, suffix);
	if (!*labels)
		return;
	buffer_put(out, "{");
	buffer_put(out, labels);
	buffer_put(out, more_labels);
	buffer_put(out, "}");
}

static void put(struct family *family, const char *labels, const char *more_labels, uint64_t value)
{
	put_name(family, "", labels, more_labels);
	put_value(family->out, value, family->type.is_time);
}

static void put_histogram(struct family *family, const char *labels, const struct figure *figure)
{
	const struct histogram *histogram = &figure->histogram;
	unsigned int next = 0;
	uint64_t below = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bounds); i++) {
		unsigned int edge = bucket_of(bounds[i].ns);

		while (next < histogram->length && histogram->first + next < edge)
			below += histogram->counts[next++];
		put_name(family, "_bucket", labels, bounds[i].label);
		put_value(family->out, MIN(below, figure->count), false);
	}
	put_name(family, "_bucket", labels, ",le=\"+Inf\"");
	put_value(family->out, figure->count, false);
	put_name(family, "_sum", labels, "");
	put_value(family->out, figure->total_ns, true);
	put_name(family, "_count", labels, "");
	put_value(family->out, figure->count, false);
}

static struct family family_of_kind(struct buffer *out, struct metric_type type,
				    enum series_kind kind, const char *name, const char *help)
{
	struct family family = family_of(out, type, kinds[kind].prefix, name, help);

	family.subject = kinds[kind].subject;
	return family;
}

static void write_sums(const struct metrics *metrics, struct buffer *out, enum series_kind kind)
{
	struct family atoms = family_of_kind(out, COUNTER, kind, "runs_total", "Finished runs of ");
	struct family time =
		family_of_kind(out, TIME_COUNTER, kind, "cpu_seconds_total", "CPU time of ");

	for_each_series(series, metrics)
		if (series->kind == kind)
			put(&atoms, series->labels, "", series->row.count);
	for_each_series(series, metrics)
		if (series->kind == kind && row_has_cpu_time(&series->row))
			put(&time, series->labels, "", series->row.cpu_ns);
}

static void write_wakeups(const struct metrics *metrics, struct buffer *out, enum series_kind kind)
{
	struct family family =
		family_of_kind(out, COUNTER, kind, "wakeups_total", "Idle periods ended by ");

	for_each_series(series, metrics)
		if (series->kind == kind && metrics->header.has_wakeups &&
		    class_has(series->row.work->class, COUNTS_WAKEUPS))
			put(&family, series->labels, "", series->row.extras[IDLE_WAKEUPS]);
}

static void write_histograms(const struct metrics *metrics, struct buffer *out,
			     enum series_kind kind)
{
	struct family run = family_of_kind(out, TIME_HISTOGRAM, kind, "run_seconds",
					   "Time from entry to exit of ");
	struct family delay =
		family_of_kind(out, TIME_HISTOGRAM, kind, "delay_seconds", "Wait before entry of ");

	for_each_series(series, metrics)
		if (series->kind == kind && series->row.run.count)
			put_histogram(&run, series->labels, &series->row.run);
	for_each_series(series, metrics)
		if (series->kind == kind && series->row.delay.count)
			put_histogram(&delay, series->labels, &series->row.delay);
}

/* Scaled values can fall, so a counter is given as it was read, with the times that scale it. */
static void write_counters(const struct metrics *metrics, struct buffer *out, enum series_kind kind)
{
	const struct texts *events = &metrics->header.scope.counters;
	struct family families[] = {
		family_of_kind(out, COUNTER, kind, "events_total",
			       "Unscaled performance counters of "),
		family_of_kind(out, TIME_COUNTER, kind, "event_enabled_seconds_total",
			       "Time to count in, for "),
		family_of_kind(out, TIME_COUNTER, kind, "event_running_seconds_total",
			       "Time counted in, for "),
	};

	for (size_t i = 0; i < ARRAY_SIZE(families) * events->count; i++) {
		size_t which = i / events->count, event = i % events->count;
		char *label = labels_one("event", events->items[event]);

		for_each_series(series, metrics) {
			const struct counters *all = series->row.counters;

			if (series->kind == kind && all && all->of[event].running_ns)
				put(&families[which], series->labels, label,
				    (uint64_t[]){ all->of[event].raw, all->of[event].enabled_ns,
						  all->of[event].running_ns }[which]);
		}
		free(label);
	}
}

static void write_extra(const struct metrics *metrics, struct buffer *out,
			const struct extra *extra)
{
	char *key = extra_key(extra, "_seconds"), *name = xasprintf("%s_total", key);
	struct family family = family_of(out, extra->flags & EXTRA_IS_TIME ? TIME_COUNTER : COUNTER,
					 class_name(extra->class), name, extra->metric_help);

	for_each_series(series, metrics)
		if (series->kind != SERIES_FLIGHT && series->row.work->class == extra->class)
			put(&family, series->labels, "", series->row.extras[extra->slot]);
	free(key);
	free(name);
}

static void write_loads(const struct metrics *metrics, struct buffer *out)
{
	struct family family =
		family_of(out, TIME_COUNTER, "cpu", "seconds_total", "Kernel work on each CPU");
	char labels[64];

	for (int cpu = 0; cpu < metrics->nr_loads; cpu++) {
		for_each_class(class, KERNEL_CLASSES) {
			if (!metrics->loads[cpu].class_ns[class])
				continue;
			snprintf(labels, sizeof(labels), "class=\"%s\",cpu=\"%d\"",
				 class_name(class), cpu);
			put(&family, labels, "", metrics->loads[cpu].class_ns[class]);
		}
	}
}

static void write_steal(const struct interval *header, struct buffer *out)
{
	struct family family = family_of(out, TIME_COUNTER, "steal", "seconds_total",
					 "Time that a hypervisor took from each CPU");
	char labels[32];

	for (int cpu = 0; cpu < (int)header->cpu_times.nr_cpus; cpu++) {
		const struct cpu_time *time = &header->cpu_times.of_cpu[cpu];

		if (!cpu_time_total_ns(time) || !scope_has_cpu(&header->scope, cpu))
			continue;
		snprintf(labels, sizeof(labels), "cpu=\"%d\"", cpu);
		put(&family, labels, "", time->steal_ns);
	}
}

static void write_softnet(const struct interval *header, struct buffer *out)
{
	struct family families[NR_SOFTNET_COUNTERS] = {
		[SOFTNET_SQUEEZED] = family_of(out, COUNTER, "net_rx", "squeezed_total",
					       "Times that NET_RX ran out of budget"),
		[SOFTNET_DROPPED] = family_of(out, COUNTER, "net_rx", "dropped_total",
					      "Packets that found the backlog full"),
	};
	char labels[32];

	for (enum softnet_counter counter = 0; counter < NR_SOFTNET_COUNTERS; counter++) {
		for_each_count(each, &header->softnet[counter]) {
			snprintf(labels, sizeof(labels), "cpu=\"%d\"", each->key);
			if (scope_has_cpu(&header->scope, each->key))
				put(&families[counter], labels, "", each->count);
		}
	}
}

static void write_gpes(const struct interval *header, struct buffer *out)
{
	struct family family = family_of(out, COUNTER, "acpi", "gpe_events_total",
					 "ACPI's general-purpose events");
	char labels[32];

	for_each_count(each, &header->gpes) {
		snprintf(labels, sizeof(labels), "gpe=\"%02X\"", each->key);
		put(&family, labels, "", each->count);
	}
}

/* A name may become known after its cgroup's series have begun, so it is not among their labels. */
static void write_cgroup_names(struct buffer *out)
{
	struct family family =
		family_of(out, GAUGE, "cgroup", "info", "The names of pods and containers");

	for_each_container(container) {
		char *name = cgroup_name(container->path);
		char *path_label = labels_one("cgroup", container->path);
		char *name_label = labels_one("cgroup_name", name);

		put(&family, path_label + strlen(","), name_label, 1);
		free(name_label);
		free(path_label);
		free(name);
	}
}

static void write_flights(const struct metrics *metrics, struct buffer *out)
{
	struct family runs =
		family_of(out, GAUGE, "in_flight", "runs", "Runs that have not finished");
	struct family age =
		family_of(out, TIME_GAUGE, "in_flight", "age_seconds", "Age of the oldest of them");
	struct family oldest = family_of(out, TIME_GAUGE, "oldest_in_flight", "seconds",
					 "Age of the oldest unfinished kernel work, or zero");

	for_each_series(series, metrics)
		if (series->kind == SERIES_FLIGHT)
			put(&runs, series->labels, "", series->row.count);
	for_each_series(series, metrics)
		if (series->kind == SERIES_FLIGHT)
			put(&age, series->labels, "", series->age_ns);
	put(&oldest, "state=\"pending\"", "", metrics->oldest_ns[FLIGHT_PENDING]);
	put(&oldest, "state=\"running\"", "", metrics->oldest_ns[FLIGHT_RUNNING]);
}

static void write_losses(const struct losses *lost, struct buffer *out)
{
	struct family counts =
		family_of(out, COUNTER, "lost", "total", "What kworkbpf failed to keep");
	struct family times =
		family_of(out, TIME_COUNTER, "lost", "seconds_total", "Time that kworkbpf dropped");
	char labels[64];

	for (const struct loss *loss = loss_table; loss->key; loss++) {
		snprintf(labels, sizeof(labels), "reason=\"%s\"", loss->key);
		if (!(loss->flags & (LOSS_IS_TIME | LOSS_TIMEHIST_ONLY | LOSS_PROFILE_ONLY)))
			put(&counts, labels, "", loss_amount(lost, loss));
	}
	for (const struct loss *loss = loss_table; loss->key; loss++) {
		if (!(loss->flags & LOSS_IS_TIME))
			continue;
		snprintf(labels, sizeof(labels), "reason=\"%.*s\"",
			 (int)(strlen(loss->key) - strlen("_ns")), loss->key);
		put(&times, labels, "", loss_amount(lost, loss));
	}
}

static void write_untraced(const struct interval *header, struct buffer *out)
{
	struct family family = family_of(out, GAUGE, "untraced", "info",
					 "Interrupts that fire but have no tracepoint");
	struct texts vectors = interval_untraced(header);

	for (size_t i = 0; i < vectors.count; i++) {
		char *label = labels_one("vector", vectors.items[i]);

		put(&family, label + strlen(","), "", 1);
		free(label);
	}
	texts_free(&vectors);
}

static void write_header(const struct metrics *metrics, struct buffer *out)
{
	struct family info =
		family_of(out, GAUGE, "build", "info", "Versions of kworkbpf and the kernel");
	struct family cpus = family_of(out, GAUGE, "online", "cpus", "CPUs that are online");
	struct family start =
		family_of(out, TIME_GAUGE, "start", "time_seconds", "When tracing began");
	struct family traced =
		family_of(out, TIME_COUNTER, "traced", "seconds_total", "Time that the sums cover");
	char *kernel = labels_one("kernel", metrics->header.kernel);

	put(&info, "version=\"" VERSION "\"", kernel, 1);
	put(&cpus, "", "", metrics->nr_online);
	put(&start, "", "", metrics->header.start_unix_ns);
	put(&traced, "", "", metrics->header.elapsed_ns);
	free(kernel);
}

void metrics_write(const struct metrics *metrics, struct buffer *out)
{
	write_header(metrics, out);
	write_losses(&metrics->header.lost, out);
	write_untraced(&metrics->header, out);
	write_flights(metrics, out);
	write_loads(metrics, out);
	write_softnet(&metrics->header, out);
	write_gpes(&metrics->header, out);
	write_cgroup_names(out);
	write_steal(&metrics->header, out);
	for (const struct extra *extra = extra_table; extra->name; extra++)
		if (!(extra->flags & EXTRA_IS_MEAN))
			write_extra(metrics, out, extra);
	for (enum series_kind kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		write_sums(metrics, out, kind);
		write_wakeups(metrics, out, kind);
		write_histograms(metrics, out, kind);
		write_counters(metrics, out, kind);
	}
}
