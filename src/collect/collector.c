// SPDX-License-Identifier: GPL-2.0
#include "collect/collector.h"

#include <errno.h>
#include <string.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/clocks.h"
#include "collect/container_names.h"
#include "collect/kernel_counts.h"
#include "collect/loader.h"
#include "collect/plan.h"
#include "collect/proc_stat.h"
#include "collect/profiles.h"
#include "collect/recycle.h"
#include "collect/running.h"
#include "collect/sampler.h"
#include "collect/stream.h"
#include "collect/waiting.h"
#include "util/base.h"

/* Rows are read at least this often, to recycle them and to stay ahead of their 32-bit buckets. */
#define READ_PERIOD_NS (2 * NS_PER_S)
#define FINE_READ_PERIOD_NS (100 * NS_PER_MS)
#define EVICTING_READ_PERIOD_NS (20 * NS_PER_MS)

/* The table of stacks is read this often, which keeps it small. */
#define STACKS_PERIOD_NS (100 * NS_PER_MS)

#define BASELINE_TRIES 5

/* Slow atoms are polled for. So are new rows, if the hooks cannot name a module's functions. */
#define POLL_PERIOD_NS (15 * NS_PER_MS)
#define STREAM_HOLD_NS (20 * NS_PER_MS) /* how late another CPU's atom may reach the ring */

struct collector {
	struct tracer tracer;
	struct names names;
	struct row_reader reader;
	struct waiting waiting;
	struct stream stream;
	struct sampler sampler;
	struct profiles profiles;
	uint64_t stacks_read_ns;
	int timer_fd;
	struct scope scope;
	struct eviction eviction;
	enum pressure pressure;
	struct interval interval;   /* so far */
	struct cpu_times cpu_times; /* these three as of its start */
	struct kernel_counts kernel_counts;
	struct losses lost;
	uint64_t read_ns; /* its end so far */
};

static uint64_t read_period_ns(const struct collector *collector)
{
	if (collector->pressure == PRESSURE_EVICTING)
		return EVICTING_READ_PERIOD_NS;
	/* What -n names must find room, so a flood of other works must not go unnoticed. */
	if (collector->pressure || collector->scope.names.count)
		return FINE_READ_PERIOD_NS;
	return plan_has_fine_rows(&collector->tracer.settings) ? FINE_READ_PERIOD_NS
							       : READ_PERIOD_NS;
}

static void set_timer(const struct collector *collector)
{
	const struct settings *settings = &collector->tracer.settings;
	bool polls = settings->streaming || !settings->has_snprintf;
	uint64_t period_ns =
		settings->nr_stack_slots ? STACKS_PERIOD_NS : read_period_ns(collector);
	uint64_t ns = polls ? POLL_PERIOD_NS : period_ns;
	struct itimerspec once = { .it_value = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) } };

	timerfd_settime(collector->timer_fd, 0, &once, NULL);
}

static void begin_interval(struct collector *collector)
{
	struct interval *interval = &collector->interval;
	struct utsname machine;

	*interval = (struct interval){ .start_ns = collector->read_ns };
	interval->start_unix_ns =
		clock_ns(CLOCK_REALTIME) - (tracer_now_ns(&collector->tracer) - collector->read_ns);
	row_reader_begin_interval(&collector->reader);
	scope_copy(&interval->scope, &collector->scope);
	if (collector->scope.classes & CLASS_BIT(CLASS_IRQ))
		memcpy(interval->untraced, collector->tracer.interrupts.untraced, UNTRACED_LEN);
	uname(&machine);
	memcpy(interval->host, machine.nodename, UTS_TEXT_LEN);
	memcpy(interval->kernel, machine.release, UTS_TEXT_LEN);
}

static void note_online_cpus(struct interval *interval)
{
	struct cpu_set online;

	kernel_online_cpus(&online);
	cpus_unite(&interval->online, &online);
}

static void read_stacks(struct collector *collector, uint64_t now_ns)
{
	unloaded_read(&collector->names.symbols.unloaded, &collector->tracer);
	profiles_read(&collector->profiles, &collector->interval, now_ns);
	sampler_refresh(&collector->sampler, now_ns);
	collector->stacks_read_ns = now_ns;
}

/* Extends the interval to now. */
static void read_kernel(struct collector *collector, enum reading_kind kind)
{
	struct interval *interval = &collector->interval;
	bool last = kind == READING_LAST;
	uint64_t now_ns;

	/* Naming is slow, and whatever comes between the clock and the rows blurs the reading. */
	row_reader_name_new_rows(&collector->reader);
	now_ns = tracer_now_ns(&collector->tracer);
	running_read(&collector->reader, interval, kind, now_ns);
	interval->elapsed_ns = now_ns - interval->start_ns;
	note_online_cpus(interval);
	row_reader_credit_cpu_time(&collector->reader, interval,
				   tracer_now_ns(&collector->tracer) - now_ns);
	waiting_read(&collector->waiting, last ? interval : NULL, now_ns);
	stream_deliver(&collector->stream, last ? now_ns : now_ns - STREAM_HOLD_NS);
	read_stacks(collector, now_ns);
	collector->pressure = recycle_rows(&collector->reader, &collector->eviction, now_ns);
	interval_trim(interval, collector_max_rows(collector), &collector->scope,
		      collector->eviction.filter);
	clocks_measure_drift(&collector->tracer);
	cgroup_filter_refresh(&collector->tracer.cgroup_filter);
	collector->read_ns = now_ns;
}

static void count_losses(struct collector *collector, struct losses *gained)
{
	const struct tracer *tracer = &collector->tracer;
	struct losses lost = { .recursion = hooks_recursion_misses(&tracer->hooks) };

	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++) {
		const struct faults *faults = &tracer_cpu(tracer, cpu)->faults;

		lost.recursion += LOAD(faults->switches);
		lost.unpaired += LOAD(faults->unpaired);
		lost.delays += LOAD(faults->delays);
		lost.lines += LOAD(faults->lines);
		lost.stacks += LOAD(faults->stacks);
	}
	gained->recursion = lost.recursion - collector->lost.recursion;
	gained->unpaired = lost.unpaired - collector->lost.unpaired;
	gained->delays = lost.delays - collector->lost.delays;
	gained->lines = lost.lines - collector->lost.lines;
	gained->stacks = lost.stacks - collector->lost.stacks;
	collector->lost = lost;
}

/* Users compare instants with their own clock, which in a time namespace is not the kernel's. */
static void shift_instants(struct interval *interval, uint64_t offset_ns)
{
	if (!offset_ns)
		return;
	interval->start_ns += offset_ns;
	for_each_row(row, interval) {
		row->run.max.start_ns += row->run.max.start_ns ? offset_ns : 0;
		row->delay.max.start_ns += row->delay.max.start_ns ? offset_ns : 0;
	}
}

void collector_read(struct collector *collector, struct interval *interval)
{
	read_kernel(collector, READING_LAST);
	interval_join_flights(&collector->interval);
	profiles_finish(&collector->profiles, &collector->interval);
	*interval = collector->interval;
	count_losses(collector, &interval->lost);
	interval->cpu_times = proc_stat_read(&collector->cpu_times);
	kernel_counts_read(&collector->kernel_counts, interval, collector->scope.classes);
	container_names_look_up();
	interval->has_wakeups = collector->tracer.settings.sees_switches;
	shift_instants(interval, collector->tracer.clock_offset_ns);
	begin_interval(collector);
	set_timer(collector);
}

void collector_service(struct collector *collector)
{
	uint64_t now_ns = tracer_now_ns(&collector->tracer);

	if (now_ns - collector->read_ns >= read_period_ns(collector)) {
		read_kernel(collector, READING_MIDWAY);
	} else {
		row_reader_name_new_rows(&collector->reader);
		stream_deliver(&collector->stream, now_ns - STREAM_HOLD_NS);
		if (now_ns - collector->stacks_read_ns >= STACKS_PERIOD_NS)
			read_stacks(collector, now_ns);
	}
	set_timer(collector);
}

/* What happened while the hooks were being attached is incomplete, and is thrown away. */
static void read_baseline(struct collector *collector)
{
	collector->stream.from_ns = tracer_now_ns(&collector->tracer);
	count_losses(collector, &collector->interval.lost);
	/* So is whatever ends while the rows are being read, so a slow reading is taken again. */
	for (int tries = 0; tries < BASELINE_TRIES; tries++) {
		read_kernel(collector, READING_FIRST);
		if (tracer_now_ns(&collector->tracer) - collector->read_ns < NS_PER_MS)
			break;
	}
	collector->interval.cpu_times = proc_stat_read(&collector->cpu_times);
	kernel_counts_read(&collector->kernel_counts, &collector->interval,
			   collector->scope.classes);
	interval_free(&collector->interval);
	begin_interval(collector);
	set_timer(collector);
}

static int start(struct collector *collector, const struct collect_config *config)
{
	struct tracer *tracer = &collector->tracer;
	int err = loader_open(tracer, config);

	if (err)
		return err;
	scope_copy(&collector->scope, config->scope);
	collector->eviction =
		(struct eviction){ .scope = &collector->scope, .filter = config->filter };
	collector->scope.classes = tracer->settings.shown;
	collector->scope.by = (config->scope->by & BY_BLAME) | BY_CPU;
	collector->scope.sampling = tracer->sampling;
	collector->names.symbols.tracer = tracer;
	if (collector->scope.by & (BY_CGROUP | BY_SOURCE_CGROUP))
		collector->names.cgroup_devices = cgroups_devices();
	row_reader_open(&collector->reader, tracer, &collector->names);
	waiting_open(&collector->waiting, tracer, &collector->names);
	stream_open(&collector->stream, &collector->reader, config);
	profiles_open(&collector->profiles, &collector->reader);
	err = sampler_open(&collector->sampler, tracer, &config->scope->cpus);
	if (!err)
		read_baseline(collector);
	return err;
}

int collector_open(struct collector **opened, const struct collect_config *config)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));
	int err;

	collector->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	err = collector->timer_fd < 0 ? log_fail(-EIO, "cannot make a timer: %s", strerror(errno))
				      : start(collector, config);
	if (err)
		collector_close(collector);
	*opened = err ? NULL : collector;
	return err;
}

void collector_close(struct collector *collector)
{
	if (!collector)
		return;
	close(collector->timer_fd);
	interval_free(&collector->interval);
	cpu_times_free(&collector->cpu_times);
	kernel_counts_free(&collector->kernel_counts);
	devices_free(&collector->names.devices);
	scope_free(&collector->scope);
	sampler_close(&collector->sampler);
	profiles_close(&collector->profiles);
	stream_close(&collector->stream);
	row_reader_close(&collector->reader);
	symbols_free(&collector->names.symbols);
	loader_close(&collector->tracer);
	free(collector);
}

int collector_fd(const struct collector *collector)
{
	return collector->timer_fd;
}

unsigned int collector_max_rows(const struct collector *collector)
{
	return collector->tracer.nr_rows;
}
