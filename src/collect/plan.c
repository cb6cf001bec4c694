// SPDX-License-Identifier: GPL-2.0
#include "collect/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf/recorder_shared.h"
#include "collect/cgroups.h"
#include "util/base.h"

/* Every delay this long gets its holder. In timehist, any atom may yet turn out slow. */
#define SHORT_DELAY_NS 2000
#define LONG_DELAY_NS (2 * NS_PER_MS)
#define LONG_DELAY_OF_LINES_NS (200 * NS_PER_US)

/* All rings together have about this many slots, unless that would leave each too few. */
#define RING_SLOTS 49152U
#define MIN_RING_LENGTH 1024U

/* The flight recorder's rings share this much, and each has a little more of its own. */
#define SHARED_LOG_BYTES (8U << 20)
#define LOG_BYTES_PER_CPU (256U << 10)
#define MAX_LOG_LENGTH 65536U

_Static_assert(2 * MAX_ROWS < ROW_LIMIT, "the reserves must fit too");

static unsigned int user_task_classes(void)
{
	return classes_with(IS_TASK) & ~classes_with(IS_KERNEL_WORK);
}

static int plan_classes(struct settings *settings, const struct collect_config *config,
			const struct hooks *hooks)
{
	unsigned int asked = config->scope->classes, available = 0, helpers = 0;

	for_each_class(class, ALL_CLASSES) {
		const char *lacking = hooks_lacking(hooks, class);
		bool optional = config->optional_classes & CLASS_BIT(class);

		if (!lacking)
			available |= CLASS_BIT(class);
		else if (asked & CLASS_BIT(class))
			log_note("%s %s: this kernel has no %s tracepoint",
				 optional ? "skipping" : "cannot trace", class_name(class),
				 lacking);
	}
	if (asked & ~available & ~config->optional_classes)
		return -EOPNOTSUPP;

	/* A figure means the same whatever is selected, so what it depends on is traced unseen. */
	if (asked & user_task_classes())
		helpers = classes_with(OWNS_THREAD);
	else if (settings->source_wants || (asked & CLASS_BIT(CLASS_IPI)))
		helpers = classes_with(OWNS_THREAD) & ~CLASS_BIT(CLASS_IPI);
	/* But a kernel thread's row keeps its items' time unless they have rows to show it in. */
	if (asked & CLASS_BIT(CLASS_THREAD))
		helpers &= ~CLASS_BIT(CLASS_KTHREAD);
	settings->shown = asked & available;
	settings->traced = (asked | helpers | classes_with(INTERRUPTS)) & available;
	settings->delayed = config->scope->delay ? settings->shown & classes_with(HAS_DELAY) : 0;
	return 0;
}

static int check_pids(const struct scope *scope)
{
	if (scope->nr_pids && kernel_in_pid_namespace())
		return log_fail(
			-EOPNOTSUPP,
			"-p needs the host's pid namespace, and this is another: use --cgroup");
	for (size_t i = 0; i < scope->nr_pids; i++) {
		int pidfd;

		if (!scope->pids[i])
			continue; /* idle */
		/* glibc has a wrapper only from 2.36. */
		pidfd = (int)syscall(SYS_pidfd_open, scope->pids[i], 0);
		if (pidfd < 0)
			return log_fail(-ESRCH,
					"-p %d: no such process (a thread's id will not do)",
					scope->pids[i]);
		close(pidfd);
	}
	return 0;
}

static int plan_actors(struct settings *settings, const struct collect_config *config,
		       const struct kernel *kernel)
{
	const struct scope *scope = config->scope;

	settings->tasks_by_comm = scope->tasks == TASKS_COMM;
	settings->tasks_by_pid = scope->tasks == TASKS_PID;
	settings->tasks_by_tid = scope->tasks == TASKS_TID;
	settings->has_cpu_cgroup_v1 = kernel->cpu_controller >= 0 && cgroups_have_cpu_on_v1();
	settings->cpu_controller = kernel->cpu_controller;
	settings->task_wants =
		(scope->by & BY_TASK ? WANT_NAME : 0) | (scope->by & BY_CGROUP ? WANT_CGROUP : 0) |
		(scope->nr_pids ? WANT_PID_FILTER : 0) | (scope->cgroup ? WANT_CGROUP_FILTER : 0);
	settings->source_wants = (scope->by & BY_SOURCE ? WANT_NAME : 0) |
				 (scope->by & BY_SOURCE_CGROUP ? WANT_CGROUP : 0) |
				 (scope->by & BY_SOURCE_STACK ? WANT_STACK : 0);
	settings->split_by_source = scope->by & BY_SOURCES;
	if (config->on_atom && scope->delay)
		settings->source_wants |= WANT_NAME | (config->atom_stacks ? WANT_STACK : 0);
	return check_pids(scope);
}

bool plan_has_fine_rows(const struct settings *settings)
{
	return settings->split || (settings->traced & user_task_classes());
}

static void plan_room(struct settings *settings, unsigned int max_rows, const struct kernel *kernel)
{
	unsigned int cpus = kernel->nr_online, nr_classes = __builtin_popcount(settings->traced);

	/* A line may have a handler and a thread. */
	max_rows = max_rows
			   ?: DEFAULT_ROWS + DEFAULT_ROWS_PER_CPU * cpus +
				      2 * kernel->interrupts.nr_lines;
	settings->max_fine_rows = settings->max_work_rows = max_rows;
	/*
	 * Enough for every softirq on every CPU, as long as three quarters of the room stay shared.
	 */
	settings->class_reserve = MIN(NR_VECTORS * (cpus + 2), max_rows / 4 / MAX(nr_classes, 1));
	/* However many tasks there are, they cannot crowd out the works themselves. */
	if (plan_has_fine_rows(settings))
		settings->max_work_rows += max_rows / 4 + 16 * cpus;
}

unsigned int plan_nr_rows(const struct settings *settings)
{
	unsigned int others = 0;

	for_each_class(class, settings->traced)
		others += class_has(class, CAN_BE_PART) ? 3 : 1; /* see other_row_id() */
	others++;						 /* for arm64's NMIs */
	if (settings->task_wants & WANT_FILTER)
		others *= 2;
	/* Row 0 is not used, and each CPU may take one row too many in a race for the last. */
	return 1 + settings->max_work_rows + (others + 1) * settings->nr_cpus;
}

static uint32_t plan_ring_length(const struct collect_config *config, unsigned int nr_rings)
{
	/* The flight recorder is for rare atoms, and needs the memory for its own rings. */
	unsigned int slots = config->scope->sampling.on ? RING_SLOTS / 4 : RING_SLOTS;

	return config->on_atom ? MAX(slots / nr_rings, MIN_RING_LENGTH) : 1;
}

static uint32_t plan_log_length(unsigned int nr_cpus)
{
	uint32_t length = MAX_LOG_LENGTH;

	while (length * sizeof(struct record) > SHARED_LOG_BYTES / nr_cpus + LOG_BYTES_PER_CPU)
		length /= 2;
	return length;
}

int plan_settings(struct settings *settings, const struct collect_config *config,
		  const struct kernel *kernel, const struct hooks *hooks)
{
	const struct tracepoint *tasklet = kernel_tracepoint(kernel, "tasklet_entry");
	int err;

	*settings = (struct settings){
		.nr_cpus = kernel->nr_cpus,
		.ring_length = plan_ring_length(config, kernel->nr_online),
		.nr_counters = config->scope->counters.count,
		.tick_device_offset = kernel->tick_device_offset,
		.streaming = config->on_atom,
		.has_snprintf = kernel->has_snprintf,
		.has_counter_times = true,
		.has_string_loads = kernel->has_string_loads,
		.has_tasklet_argument = tasklet && tasklet->nr_arguments > 1,
		.slow_cpu_ns = config->slower.cpu_ns,
		.slow_run_ns = config->slower.run_ns,
		.slow_delay_ns = config->slower.delay_ns,
	};
	err = plan_actors(settings, config, kernel) ?: plan_classes(settings, config, hooks);
	settings->history_length = settings->delayed ? HISTORY_LENGTH : 0;
	if (config->on_atom && config->scope->sampling.on)
		settings->log_length = plan_log_length(kernel->nr_cpus);
	settings->long_delay_ns =
		(int64_t)(config->on_atom ? MIN(config->slower.delay_ns, LONG_DELAY_OF_LINES_NS)
					  : LONG_DELAY_NS);
	settings->short_delay_ns = MIN(SHORT_DELAY_NS, settings->long_delay_ns);
	/* Work that cannot sleep needs no switches, unless someone asks whom it displaced. */
	settings->sees_switches = settings->history_length || settings->task_wants ||
				  config->on_atom ||
				  (settings->traced & classes_with(HAS_OWN_THREADS | IS_TASK)) ||
				  kernel->is_preempt_rt;
	settings->sees_wakeups = settings->log_length ||
				 (settings->delayed & user_task_classes()) ||
				 ((settings->delayed & classes_with(IS_TASK)) &&
				  (settings->source_wants || !kernel->has_scheduler_times));
	settings->split = config->scope->by & BY_BLAME ? settings->shown : 0;
	settings->slow_entries =
		settings->task_wants || settings->split_by_source || settings->nr_counters;
	plan_room(settings, config->max_rows, kernel);
	return err;
}
