// SPDX-License-Identifier: GPL-2.0
/* Time that a hypervisor took. However many CPUs lost it, it is one finding. */
#include "why/rules.h"
#include "why/words.h"

void find_stolen(const struct evidence *evidence, struct findings *findings)
{
	const struct interval *report = evidence->report;
	struct cpu_time all = interval_cpu_time(report);
	struct finding *finding;
	uint64_t most_ns = 0;
	int worst = NO_CPU;

	for (int cpu = 0; cpu < (int)report->cpu_times.nr_cpus; cpu++) {
		uint64_t ns = cpu_times_of(&report->cpu_times, cpu).steal_ns;

		if (ns > most_ns && scope_has_cpu(&report->scope, cpu)) {
			most_ns = ns;
			worst = cpu;
		}
	}
	if (!reaches(evidence, LIMIT_STOLEN, fraction_of_run(evidence, most_ns)) ||
	    !reaches(evidence, LIMIT_BUSY_LEAST, (double)most_ns))
		return;
	finding = findings_add(findings, FINDING_STOLEN, NULL,
			       times_limit(LIMIT_STOLEN, fraction_of_run(evidence, most_ns)));
	finding->cpu = worst;
	finding->ns = most_ns;
	finding->fraction = fraction_of_run(evidence, most_ns);
	finding_say(
		finding,
		"CPU %d had work to do but was not running for %s of the time, because the host "
		"of this virtual machine ran something else (steal time).",
		worst, SHARE(finding->fraction));
	if (all.steal_ns > most_ns)
		finding_say(finding, "Over all CPUs it is %s.",
			    SHARE((double)all.steal_ns / (double)cpu_time_total_ns(&all)));
	finding->command = next_command(evidence, "latency --irq -I 1s", NULL, NO_CPU);
}
