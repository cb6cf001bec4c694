// SPDX-License-Identifier: GPL-2.0
#include "collect/collector.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "collect/plan.h"
#include "collect/running.h"
#include "collect/stream.h"
#include "collect/waiting.h"
#include "util/base.h"

/* Rows are read at least this often, to recycle them and to stay ahead of their 32-bit buckets. */
#define READ_PERIOD_NS (2 * NS_PER_S)
#define FINE_READ_PERIOD_NS (100 * NS_PER_MS)

#define BASELINE_TRIES 5

#define STREAM_PERIOD_NS (15 * NS_PER_MS)
#define STREAM_HOLD_NS (20 * NS_PER_MS) /* how late another CPU's atom may reach the ring */

struct collector {
	struct tracer tracer;
	struct names names;
	struct ledger ledger;
	struct waiting waiting;
	struct stream stream;
	int epoll_fd;
	int timer_fd;
	struct scope scope;
	struct interval interval; /* so far */
	struct losses lost;	  /* as of its start */
	uint64_t read_ns;	  /* its end so far */
};

static uint64_t read_period_ns(const struct collector *collector)
{
	return plan_has_fine_rows(&collector->tracer.settings) ? FINE_READ_PERIOD_NS
							       : READ_PERIOD_NS;
}

static void set_timer(const struct collector *collector)
{
	uint64_t ns = collector->stream.on_atom ? STREAM_PERIOD_NS : read_period_ns(collector);
	struct itimerspec once = { .it_value = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) } };

	timerfd_settime(collector->timer_fd, 0, &once, NULL);
}

static void begin_interval(struct collector *collector)
{
	struct interval *interval = &collector->interval;
	struct utsname machine;

	*interval = (struct interval){ .start_ns = collector->read_ns };
	interval->start_unix_ns =
		clock_ns(CLOCK_REALTIME) - (clock_ns(CLOCK_MONOTONIC) - collector->read_ns);
	ledger_begin_interval(&collector->ledger);
	scope_copy(&interval->scope, &collector->scope);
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

/* Extends the interval to now. */
static void take_reading(struct collector *collector, enum reading_kind kind)
{
	struct interval *interval = &collector->interval;
	bool last = kind == READING_LAST;
	uint64_t now_ns;

	/* Naming is slow, and whatever comes between the clock and the rows blurs the reading. */
	ledger_name_new_rows(&collector->ledger);
	now_ns = clock_ns(CLOCK_MONOTONIC);
	running_read(&collector->ledger, interval, kind, now_ns);
	interval->elapsed_ns = now_ns - interval->start_ns;
	note_online_cpus(interval);
	ledger_credit_cpu_time(&collector->ledger, interval);
	if (last || now_ns - collector->waiting.swept_ns >= READ_PERIOD_NS)
		waiting_read(&collector->waiting, last ? interval : NULL, now_ns);
	stream_deliver(&collector->stream, last ? now_ns : now_ns - STREAM_HOLD_NS);
	ledger_recycle(&collector->ledger, now_ns);
	interval_trim(interval, collector_max_rows(collector));
	collector->read_ns = now_ns;
}

static void count_losses(struct collector *collector, struct losses *gained)
{
	const struct tracer *tracer = &collector->tracer;
	struct losses lost = { .recursion = hooks_recursion_misses(&tracer->hooks) };

	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++) {
		const struct faults *faults = &tracer->cpus[cpu].faults;

		lost.recursion += LOAD(faults->switches);
		lost.unpaired += LOAD(faults->unpaired);
		lost.delays += LOAD(faults->delays);
		lost.lines += LOAD(faults->lines);
	}
	gained->recursion = lost.recursion - collector->lost.recursion;
	gained->unpaired = lost.unpaired - collector->lost.unpaired;
	gained->delays = lost.delays - collector->lost.delays;
	gained->lines = lost.lines - collector->lost.lines;
	collector->lost = lost;
}

void collector_read(struct collector *collector, struct interval *interval)
{
	take_reading(collector, READING_LAST);
	interval_join_flights(&collector->interval);
	*interval = collector->interval;
	count_losses(collector, &interval->lost);
	begin_interval(collector);
	set_timer(collector);
}

void collector_service(struct collector *collector)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (now_ns - collector->read_ns >= read_period_ns(collector))
		take_reading(collector, READING_MIDWAY);
	else
		stream_deliver(&collector->stream, now_ns - STREAM_HOLD_NS);
	set_timer(collector);
}

/* What happened while the hooks were being attached is incomplete, and is thrown away. */
static void take_baseline(struct collector *collector)
{
	collector->waiting.swept_ns = clock_ns(CLOCK_MONOTONIC);
	collector->stream.from_ns = collector->waiting.swept_ns;
	count_losses(collector, &collector->interval.lost);
	/* So is whatever ends while the rows are being read, so a slow reading is taken again. */
	for (int tries = 0; tries < BASELINE_TRIES; tries++) {
		take_reading(collector, READING_FIRST);
		if (clock_ns(CLOCK_MONOTONIC) - collector->read_ns < NS_PER_MS)
			break;
	}
	interval_free(&collector->interval);
	begin_interval(collector);
	set_timer(collector);
}

static int watch(const struct collector *collector, int fd)
{
	struct epoll_event readable = { .events = EPOLLIN };

	if (epoll_ctl(collector->epoll_fd, EPOLL_CTL_ADD, fd, &readable))
		return log_fail(-EIO, "cannot wait for the kernel: %s", strerror(errno));
	return 0;
}

static int start(struct collector *collector, const struct collect_config *config)
{
	struct tracer *tracer = &collector->tracer;
	int err = tracer_open(tracer, config);

	if (err)
		return err;
	scope_copy(&collector->scope, config->scope);
	collector->scope.classes = tracer->settings.shown;
	collector->scope.by = (config->scope->by & BY_BLAME) | BY_CPU;
	collector->names.symbols.tracer = tracer;
	if (collector->scope.by & (BY_CGROUP | BY_SOURCE_CGROUP))
		collector->names.cgroup_dev = kernel_cgroup_dev();
	ledger_open(&collector->ledger, tracer, &collector->names);
	waiting_open(&collector->waiting, tracer, &collector->names);

	err = stream_open(&collector->stream, &collector->ledger, config);
	err = err ?: watch(collector, collector->timer_fd);
	/* The ring is readable whenever it has an atom, and those are better taken in batches. */
	if (!err && !config->on_atom)
		err = watch(collector, bpf_map__fd(tracer->bpf->maps.ring));
	if (!err)
		take_baseline(collector);
	return err;
}

int collector_open(struct collector **opened, const struct collect_config *config)
{
	struct collector *collector = xcalloc(1, sizeof(*collector));
	int err;

	collector->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	collector->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	err = start(collector, config);
	if (err)
		collector_close(collector);
	*opened = err ? NULL : collector;
	return err;
}

void collector_close(struct collector *collector)
{
	if (!collector)
		return;
	close(collector->epoll_fd);
	close(collector->timer_fd);
	interval_free(&collector->interval);
	scope_free(&collector->scope);
	stream_close(&collector->stream);
	ledger_close(&collector->ledger);
	symbols_free(&collector->names.symbols);
	tracer_close(&collector->tracer);
	free(collector);
}

int collector_fd(const struct collector *collector)
{
	return collector->epoll_fd;
}

unsigned int collector_max_rows(const struct collector *collector)
{
	return collector->tracer.nr_rows;
}
