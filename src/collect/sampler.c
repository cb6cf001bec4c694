// SPDX-License-Identifier: GPL-2.0
#include "collect/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "collect/perf_counters.h"
#include "util/base.h"

/* Slots in the table of stacks: for sleeps and delays, and for each CPU at the default rate. */
#define BASE_SLOTS 4096
#define SLOTS_PER_CPU 384
#define MAX_SLOTS (1 << 19)

/* A CPU that has had no sample for this long, and for two periods, may have been offline. */
#define SILENCE_NS (50 * NS_PER_MS)

/* What opening an event gives for a CPU that is on its way online or offline. */
#define CPU_IS_OFFLINE (-ENODEV)

struct sampler_event {
	int fd; /* or -1 */
	uint64_t enabled_ns;
};

/* A profile divides time, so only events that follow the time will do. */
static const struct {
	const char *name;
	enum sampler_kind kind;
} events[] = {
	{ DEFAULT_EVENT, SAMPLER_TIMER },  { "task-clock", SAMPLER_TIMER },
	{ "cycles", SAMPLER_COUNTER },	   { "cpu-cycles", SAMPLER_COUNTER },
	{ "ref-cycles", SAMPLER_COUNTER }, { AT_THE_TICK, SAMPLER_TICK },
};

static enum sampler_kind kind_of(const char *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!strcmp(event, events[i].name))
			return events[i].kind;
	return SAMPLER_NONE;
}

/* It is opened disabled. */
static int open_event(const struct sampling *sampling, int cpu)
{
	bool is_timer = kind_of(sampling->event) == SAMPLER_TIMER;
	struct perf_event_attr attr = {
		.disabled = true,
		.freq = !is_timer,
		.sample_period = is_timer ? NS_PER_S / sampling->rate_hz : sampling->rate_hz,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
	};

	/* On a CPU, and not on a task, the two clocks are the same. */
	return perf_event_open_named(is_timer ? DEFAULT_EVENT : sampling->event, &attr, cpu);
}

static int refuse(const struct sampling *sampling, int err)
{
	if (err == -EINVAL && kind_of(sampling->event) == SAMPLER_COUNTER)
		return log_fail(-EOPNOTSUPP,
				"cannot sample %s: this machine has no such counter, or --rate is "
				"above kernel.perf_event_max_sample_rate",
				sampling->event);
	return log_fail(-EOPNOTSUPP, "cannot sample %s: %s", sampling->event,
			perf_event_explain(err));
}

/* NULL if the default event can be used; else why not. */
static const char *obstacle_to_default(int err)
{
	struct timespec resolution = { 0 };

	if (err == -EACCES || err == -EPERM || err == -ENOSYS)
		return "perf events are not allowed here";
	clock_getres(CLOCK_MONOTONIC, &resolution);
	return resolution.tv_nsec > 1 ? "this kernel has no high-resolution timers" : NULL;
}

static int choose_event(struct sampling *sampling)
{
	bool named = sampling->event[0];
	const char *obstacle;
	int fd;

	if (!named)
		strcpy(sampling->event, DEFAULT_EVENT);
	if (!kind_of(sampling->event))
		return log_fail(
			-EINVAL,
			"-e: '%s' cannot divide time; choose from %s, cycles, ref-cycles, %s",
			sampling->event, DEFAULT_EVENT, AT_THE_TICK);
	if (kind_of(sampling->event) == SAMPLER_TICK)
		return sampling->rate_hz ? log_fail(-EINVAL, "the tick has no --rate to set") : 0;
	sampling->rate_hz = sampling->rate_hz ?: DEFAULT_RATE_HZ;
	fd = open_event(sampling, sched_getcpu());
	if (fd >= 0)
		close(fd);
	obstacle = named ? NULL : obstacle_to_default(fd);
	if (!obstacle)
		return fd < 0 ? refuse(sampling, fd) : 0;
	log_note("%s, so samples are taken at the tick", obstacle);
	strcpy(sampling->event, AT_THE_TICK);
	sampling->rate_hz = 0;
	return 0;
}

int sampler_plan(struct sampling *sampling, struct settings *settings, unsigned int nr_cpus)
{
	uint64_t slots_per_cpu;
	int err;

	if (!sampling->on)
		return 0;
	err = choose_event(sampling);
	if (err)
		return err;
	slots_per_cpu = SLOTS_PER_CPU * MAX(sampling->rate_hz, DEFAULT_RATE_HZ) / DEFAULT_RATE_HZ;
	settings->sampler = kind_of(sampling->event);
	settings->sample_period_ns =
		sampling->rate_hz ? NS_PER_S / sampling->rate_hz : USUAL_TICK_NS;
	if (settings->log_length)
		return 0; /* the flight recorder keeps the stacks */
	settings->nr_stack_slots = MIN(BASE_SLOTS + slots_per_cpu * nr_cpus, MAX_SLOTS) & ~1U;
	settings->profiles_only_slow = sampling->only_slow;
	return 0;
}

static void close_event(struct sampler_event *event)
{
	if (event->fd >= 0)
		close(event->fd);
	*event = (struct sampler_event){ .fd = -1 };
}

/* libbpf would attach it with a link, which takes a second descriptor. */
static int start_event(struct sampler *sampler, int cpu)
{
	struct tracer *tracer = sampler->tracer;
	struct sampler_event *event = &sampler->events[cpu];
	int fd = open_event(&tracer->sampling, cpu), err;

	close_event(event);
	if (fd < 0)
		return fd;
	event->fd = fd;
	STORE(tracer_cpu(tracer, cpu)->sampler.fired_ns, tracer_now_ns(tracer));
	if (!ioctl(fd, PERF_EVENT_IOC_SET_BPF,
		   bpf_program__fd(tracer->bpf->progs.sampler__sample)) &&
	    !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		return 0;
	err = -errno;
	close_event(event);
	return err;
}

/* The kernel turns off a CPU's events when it goes offline, and never turns them on again. */
static bool has_stopped(struct sampler *sampler, int cpu, uint64_t now_ns)
{
	const struct tracer *tracer = sampler->tracer;
	struct sampler_event *event = &sampler->events[cpu];
	uint64_t before_ns = event->enabled_ns, values[2];

	if (event->fd < 0)
		return true;
	if (LOAD(tracer_cpu(tracer, cpu)->sampler.fired_ns) + SILENCE_NS +
		    2 * tracer->settings.sample_period_ns >
	    now_ns)
		return false;
	if (read(event->fd, values, sizeof(values)) != sizeof(values))
		return true;
	event->enabled_ns = values[1];
	return event->enabled_ns == before_ns;
}

static bool needs_event(const struct sampler *sampler, const struct cpu_set *online, int cpu)
{
	const struct sampler_state *state = &tracer_cpu(sampler->tracer, cpu)->sampler;

	return cpus_has(online, cpu) && state->is_on && !state->at_tick;
}

int sampler_open(struct sampler *sampler, struct tracer *tracer, const struct cpu_set *cpus)
{
	int nr_cpus = (int)tracer->settings.nr_cpus;
	bool every_cpu = !cpus_count(cpus);
	struct cpu_set online;

	*sampler = (struct sampler){ .tracer = tracer };
	if (!tracer->settings.sampler)
		return 0;
	sampler->events = xcalloc(nr_cpus, sizeof(*sampler->events));
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		struct sampler_state *state = &tracer_cpu(tracer, cpu)->sampler;

		sampler->events[cpu].fd = -1;
		STORE(state->is_on, every_cpu || cpus_has(cpus, cpu));
		STORE(state->at_tick, state->is_on && tracer->settings.sampler == SAMPLER_TICK);
	}
	perf_event_allow_files(nr_cpus);
	kernel_online_cpus(&online);
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int err = needs_event(sampler, &online, cpu) ? start_event(sampler, cpu) : 0;

		if (err && err != CPU_IS_OFFLINE)
			return refuse(&tracer->sampling, err);
	}
	return 0;
}

/* Some kernels let only CAP_SYS_ADMIN open an event, and that was dropped after the start. */
void sampler_refresh(struct sampler *sampler, uint64_t now_ns)
{
	struct cpu_set online;

	if (!sampler->events)
		return;
	kernel_online_cpus(&online);
	for (int cpu = 0; cpu < (int)sampler->tracer->settings.nr_cpus; cpu++) {
		int err = 0;

		if (needs_event(sampler, &online, cpu) && has_stopped(sampler, cpu, now_ns))
			err = start_event(sampler, cpu);
		if (!err || err == CPU_IS_OFFLINE)
			continue;
		log_note(
			"CPU %d has come online and cannot have a perf event (%s), so it is sampled at the tick",
			cpu, strerror(-err));
		STORE(tracer_cpu(sampler->tracer, cpu)->sampler.at_tick, true);
	}
}

void sampler_close(struct sampler *sampler)
{
	for (uint32_t cpu = 0; sampler->events && cpu < sampler->tracer->settings.nr_cpus; cpu++)
		close_event(&sampler->events[cpu]);
	free(sampler->events);
}
