// SPDX-License-Identifier: GPL-2.0
#include "collect/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "collect/cgroups.h"
#include "collect/loader.h"
#include "collect/perf_counters.h"
#include "util/base.h"

static void add(struct support *support, const char *subject, enum verdict verdict, char *detail)
{
	*APPEND(support->features, support->nr_features) = (struct feature){
		.subject = subject,
		.verdict = verdict,
		.detail = detail,
	};
}

static void keep_message(const char *message, void *context)
{
	char **kept = context;

	free(*kept);
	*kept = xstrdup(message);
	for (char *at = *kept; (at = strchr(at, '\n'));)
		*at = ' ';
}

/* Really starts a tracer. Gives the classes that it shows; or none, and its complaint. */
static unsigned int try_tracing(const struct scope *scope, unsigned int optional, char **complaint)
{
	struct collect_config config = { scope, optional, .max_rows = MIN_ROWS };
	struct tracer tracer = { 0 };
	int err;

	log_divert(keep_message, complaint);
	err = loader_open(&tracer, &config);
	log_divert(NULL, NULL);
	loader_close(&tracer);
	if (err)
		return 0;
	free(*complaint);
	*complaint = NULL;
	return tracer.settings.shown;
}

static void check_class(struct support *support, const struct kernel *kernel, enum work_class class,
			bool known_to_work)
{
	struct scope scope = { .classes = CLASS_BIT(class), .delay = true };
	const char *untraced = class == CLASS_IRQ ? kernel->interrupts.untraced : "";
	char *complaint = NULL;

	if (!known_to_work && !try_tracing(&scope, 0, &complaint))
		add(support, class_name(class), VERDICT_NO, complaint);
	else if (*untraced)
		add(support, class_name(class), VERDICT_PARTLY,
		    xasprintf("%s, but for %s in /proc/interrupts, which the kernel cannot trace",
			      class_description(class), untraced));
	else
		add(support, class_name(class), VERDICT_YES, xstrdup(class_description(class)));
	support->can_trace &= !complaint || !class_has(class, IS_DEFAULT);
}

/* One tracer with all that the kernel has settles most classes. The others are tried alone. */
static void check_classes(struct support *support, const struct kernel *kernel)
{
	struct scope scope = { .classes = ALL_CLASSES, .delay = true };
	char *complaint = NULL;
	unsigned int working = try_tracing(&scope, ALL_CLASSES, &complaint);

	free(complaint);
	support->can_trace = true;
	for_each_class(class, ALL_CLASSES)
		check_class(support, kernel, class, working & CLASS_BIT(class));
}

static void check_blame(struct support *support)
{
	struct scope scope = { .classes = classes_with(IS_DEFAULT), .by = BY_BLAME, .delay = true };
	struct cgroup_numbers devices = cgroups_devices();
	char *complaint = NULL;

	if (!try_tracing(&scope, 0, &complaint))
		add(support, "blame", VERDICT_NO, complaint);
	else if (!devices.v1 && !devices.v2)
		add(support, "blame", VERDICT_PARTLY, xstrdup("--cgroup needs " NO_CGROUP_MOUNT));
	else if (kernel_in_pid_namespace())
		add(support, "blame", VERDICT_PARTLY,
		    xstrdup("pids are the host's, and -p needs the host's pid namespace"));
	else
		add(support, "blame", VERDICT_YES, xstrdup("tasks, cgroups, sources and stacks"));
}

static void check_stuck_work(struct support *support, const struct kernel *kernel)
{
	const char *gift =
		"stacks of stuck work, and work that was asleep or queued before the start";

	if (!kernel->has_iterators)
		add(support, "stuck work", VERDICT_PARTLY,
		    xasprintf("this kernel refuses BPF iterators, which give %s", gift));
	else if (kernel_in_pid_namespace())
		add(support, "stuck work", VERDICT_PARTLY,
		    xasprintf("it takes the host's pid namespace to see %s", gift));
	else
		add(support, "stuck work", VERDICT_YES, xstrdup(gift));
}

static void check_holders(struct support *support, const struct kernel *kernel)
{
	if (!kernel->has_scheduler_times)
		add(support, "holders", VERDICT_PARTLY,
		    xstrdup("late timers, and most tasks as holders, need a kernel with CONFIG_SCHED_INFO and CONFIG_FAIR_GROUP_SCHED"));
	else if (!kernel->tick_device_offset)
		add(support, "holders", VERDICT_PARTLY,
		    xstrdup("late timers need per-CPU variables in the kernel's BTF, or else their addresses in /proc/kallsyms, which takes CAP_SYSLOG"));
	else
		add(support, "holders", VERDICT_YES,
		    xstrdup("who made work wait, and late timers"));
}

static void check_counters(struct support *support)
{
	const char *software = perf_counters_obstacle("cpu-clock");
	const char *hardware = perf_counters_obstacle("cycles");

	if (software)
		add(support, "counters", VERDICT_NO, xstrdup(software));
	else if (hardware)
		add(support, "counters", VERDICT_PARTLY, xasprintf("cycles: %s", hardware));
	else
		add(support, "counters", VERDICT_YES, xstrdup("hardware and software events"));
}

void support_check(struct support *support)
{
	char *complaint = NULL;
	struct utsname machine;
	struct kernel kernel;
	int err;

	*support = (struct support){ 0 };
	loader_route_logs();
	log_divert(keep_message, &complaint);
	err = kernel_probe(&kernel);
	log_divert(NULL, NULL);
	if (err) {
		add(support, "tracing", VERDICT_NO, complaint);
	} else {
		uname(&machine);
		add(support, "tracing", VERDICT_YES,
		    xasprintf("Linux %s has BTF, and this process may use BPF", machine.release));
		check_classes(support, &kernel);
		check_stuck_work(support, &kernel);
		check_blame(support);
		check_holders(support, &kernel);
		check_counters(support);
	}
	kernel_free(&kernel);
}

void support_free(struct support *support)
{
	for (size_t i = 0; i < support->nr_features; i++)
		free(support->features[i].detail);
	free(support->features);
}
