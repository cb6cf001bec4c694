// SPDX-License-Identifier: GPL-2.0
#include "collect/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "collect/cgroups.h"
#include "collect/counters.h"
#include "collect/tracer.h"
#include "util/base.h"

static void add(struct survey *survey, const char *subject, enum verdict verdict, char *detail)
{
	*APPEND(survey->findings, survey->nr_findings) = (struct finding){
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
	err = tracer_open(&tracer, &config);
	log_divert(NULL, NULL);
	tracer_close(&tracer);
	if (err)
		return 0;
	free(*complaint);
	*complaint = NULL;
	return tracer.settings.shown;
}

static void survey_class(struct survey *survey, const struct kernel *kernel, enum work_class class,
			 bool known_to_work)
{
	struct scope scope = { .classes = CLASS_BIT(class), .delay = true };
	const char *untraced = class == CLASS_IRQ ? kernel->interrupts.untraced : "";
	char *complaint = NULL;

	if (!known_to_work && !try_tracing(&scope, 0, &complaint))
		add(survey, class_name(class), VERDICT_NO, complaint);
	else if (*untraced)
		add(survey, class_name(class), VERDICT_PARTLY,
		    xasprintf("%s, but for %s in /proc/interrupts, which the kernel cannot trace",
			      class_description(class), untraced));
	else
		add(survey, class_name(class), VERDICT_YES, xstrdup(class_description(class)));
	survey->can_trace &= !complaint || !class_has(class, IS_DEFAULT);
}

/* One tracer with all that the kernel has settles most classes. The others are tried alone. */
static void survey_classes(struct survey *survey, const struct kernel *kernel)
{
	struct scope scope = { .classes = ALL_CLASSES, .delay = true };
	char *complaint = NULL;
	unsigned int working = try_tracing(&scope, ALL_CLASSES, &complaint);

	free(complaint);
	survey->can_trace = true;
	for_each_class(class, ALL_CLASSES)
		survey_class(survey, kernel, class, working & CLASS_BIT(class));
}

static void survey_blame(struct survey *survey)
{
	struct scope scope = { .classes = classes_with(IS_DEFAULT), .by = BY_BLAME, .delay = true };
	struct cgroup_numbers devices = cgroups_devices();
	char *complaint = NULL;

	if (!try_tracing(&scope, 0, &complaint))
		add(survey, "blame", VERDICT_NO, complaint);
	else if (!devices.v1 && !devices.v2)
		add(survey, "blame", VERDICT_PARTLY, xstrdup("--cgroup needs " NO_CGROUP_MOUNT));
	else if (kernel_in_pid_namespace())
		add(survey, "blame", VERDICT_PARTLY,
		    xstrdup("pids are the host's, and -p needs the host's pid namespace"));
	else
		add(survey, "blame", VERDICT_YES, xstrdup("tasks, cgroups, sources and stacks"));
}

static void survey_stuck_work(struct survey *survey, const struct kernel *kernel)
{
	const char *gift =
		"stacks of stuck work, and work that was asleep or queued before the start";

	if (!kernel->has_iterators)
		add(survey, "stuck work", VERDICT_PARTLY,
		    xasprintf("this kernel refuses BPF iterators, which give %s", gift));
	else if (kernel_in_pid_namespace())
		add(survey, "stuck work", VERDICT_PARTLY,
		    xasprintf("it takes the host's pid namespace to see %s", gift));
	else
		add(survey, "stuck work", VERDICT_YES, xstrdup(gift));
}

static void survey_counters(struct survey *survey)
{
	const char *software = counters_obstacle("cpu-clock");
	const char *hardware = counters_obstacle("cycles");

	if (software)
		add(survey, "counters", VERDICT_NO, xstrdup(software));
	else if (hardware)
		add(survey, "counters", VERDICT_PARTLY, xasprintf("cycles: %s", hardware));
	else
		add(survey, "counters", VERDICT_YES, xstrdup("hardware and software events"));
}

void survey_run(struct survey *survey)
{
	char *complaint = NULL;
	struct utsname machine;
	struct kernel kernel;
	int err;

	*survey = (struct survey){ 0 };
	tracer_route_logs();
	log_divert(keep_message, &complaint);
	err = kernel_probe(&kernel);
	log_divert(NULL, NULL);
	if (err) {
		add(survey, "tracing", VERDICT_NO, complaint);
	} else {
		uname(&machine);
		add(survey, "tracing", VERDICT_YES,
		    xasprintf("Linux %s has BTF, and this process may use BPF", machine.release));
		survey_classes(survey, &kernel);
		survey_stuck_work(survey, &kernel);
		survey_blame(survey);
		survey_counters(survey);
	}
	kernel_free(&kernel);
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; i < survey->nr_findings; i++)
		free(survey->findings[i].detail);
	free(survey->findings);
}
