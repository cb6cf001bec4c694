// SPDX-License-Identifier: GPL-2.0
#include "collect/perf_counters.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/base.h"

_Static_assert(MAX_PERF_COUNTERS == MAX_COUNTERS, "a row must hold every counter");

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define SOFTWARE(event) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event
#define CACHE(cache, operation, result)                                       \
	PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache |                     \
				    PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
				    PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* perf's generic events, under perf's names. */
static const struct event {
	const char *name;
	const char *alias;
	uint32_t type;
	uint64_t config;
} events[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS) },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES) },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES) },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "L1-dcache-loads", NULL, CACHE(L1D, READ, ACCESS) },
	{ "L1-dcache-load-misses", NULL, CACHE(L1D, READ, MISS) },
	{ "L1-dcache-stores", NULL, CACHE(L1D, WRITE, ACCESS) },
	{ "L1-icache-load-misses", NULL, CACHE(L1I, READ, MISS) },
	{ "LLC-loads", NULL, CACHE(LL, READ, ACCESS) },
	{ "LLC-load-misses", NULL, CACHE(LL, READ, MISS) },
	{ "LLC-stores", NULL, CACHE(LL, WRITE, ACCESS) },
	{ "LLC-store-misses", NULL, CACHE(LL, WRITE, MISS) },
	{ "dTLB-loads", NULL, CACHE(DTLB, READ, ACCESS) },
	{ "dTLB-load-misses", NULL, CACHE(DTLB, READ, MISS) },
	{ "iTLB-loads", NULL, CACHE(ITLB, READ, ACCESS) },
	{ "iTLB-load-misses", NULL, CACHE(ITLB, READ, MISS) },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK) },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS) },
};

static const struct event *find_event(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (!strcasecmp(name, events[i].name) ||
		    (events[i].alias && !strcasecmp(name, events[i].alias)))
			return &events[i];
	return NULL;
}

int perf_counters_check_names(const struct texts *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (!find_event(names->items[i]))
			return log_fail(
				-EINVAL,
				"unknown counter '%s': use perf's generic events, such as\n"
				"cycles, instructions, cache-misses, cpu-clock or page-faults",
				names->items[i]);
	return 0;
}

int perf_event_open_named(const char *name, struct perf_event_attr *attr, int cpu)
{
	const struct event *event = find_event(name);
	long fd;

	attr->size = sizeof(*attr);
	attr->type = event->type;
	attr->config = event->config;
	fd = syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : (int)fd;
}

static int open_event(const char *name, int cpu, bool pinned)
{
	return perf_event_open_named(name, &(struct perf_event_attr){ .pinned = pinned }, cpu);
}

void perf_event_allow_files(size_t count)
{
	struct rlimit files;

	if (count && !getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = MIN(files.rlim_cur + count, files.rlim_max);
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

const char *perf_event_explain(int err)
{
	if (err == -EACCES || err == -EPERM)
		return "not permitted: it needs CAP_SYS_ADMIN, or kernel.perf_event_paranoid <= 2";
	if (err == -ENOENT || err == -EOPNOTSUPP || err == -ENODEV || err == -EINVAL)
		return "this machine has no such counter; software ones such as cpu-clock work";
	return strerror(-err);
}

const char *perf_counters_obstacle(const char *name)
{
	int fd = open_event(name, sched_getcpu(), false);

	if (fd < 0)
		return perf_event_explain(fd);
	close(fd);
	return NULL;
}

int perf_counters_open(struct tracer *tracer, const struct texts *names)
{
	struct cpu_set online;

	perf_event_allow_files(names->count * tracer->settings.nr_cpus);
	kernel_online_cpus(&online);
	for (size_t i = 0; i < names->count; i++) {
		for (int cpu = cpus_next(&online, 0); cpu >= 0; cpu = cpus_next(&online, cpu + 1)) {
			int fd = open_event(names->items[i], cpu,
					    !tracer->settings.has_counter_times);
			uint32_t index = i * tracer->settings.nr_cpus + cpu;
			int err = fd;

			if (fd >= 0) {
				*APPEND(tracer->counter_fds, tracer->nr_counter_fds) = fd;
				err = bpf_map_update_elem(
					bpf_map__fd(tracer->bpf->maps.counter_events), &index, &fd,
					BPF_ANY);
			}
			if (err)
				return log_fail(-EOPNOTSUPP, "cannot count %s: %s", names->items[i],
						perf_event_explain(err));
		}
	}
	return 0;
}
