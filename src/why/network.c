// SPDX-License-Identifier: GPL-2.0
/* Packets that come faster than NET_RX may take them. */
#include "view/kernel_counts.h"
#include "why/rules.h"
#include "why/words.h"

static int worst_cpu(const struct interval *report, enum softnet_counter counter)
{
	uint64_t most = 0;
	int worst = NO_CPU;

	for_each_count(each, &report->softnet[counter]) {
		if (each->count > most && scope_has_cpu(&report->scope, each->key)) {
			most = each->count;
			worst = each->key;
		}
	}
	return worst;
}

static double rate_on(const struct evidence *evidence, enum softnet_counter counter, int cpu)
{
	return cpu == NO_CPU ? 0
			     : per_second(evidence, softnet_count(evidence->report, counter, cpu));
}

void find_squeezes(const struct evidence *evidence, struct findings *findings)
{
	const struct row *group =
		group_of(evidence, &(struct work){ .class = CLASS_SOFTIRQ, .name = "NET_RX" });
	int squeezed_cpu = worst_cpu(evidence->report, SOFTNET_SQUEEZED);
	int dropping_cpu = worst_cpu(evidence->report, SOFTNET_DROPPED);
	double squeezes = rate_on(evidence, SOFTNET_SQUEEZED, squeezed_cpu);
	double drops = rate_on(evidence, SOFTNET_DROPPED, dropping_cpu);
	struct finding *finding;

	/* The kernel's counts are of the whole CPU, and say nothing about one task. */
	if (!group || evidence->of_tasks || !reaches(evidence, LIMIT_SQUEEZED, squeezes + drops))
		return;
	finding = finding_about(findings, group->work)
			  ?: add_busy(evidence, findings, group, FINDING_SQUEEZED,
				      count_score(LIMIT_SQUEEZED, squeezes + drops));
	finding->kind = FINDING_SQUEEZED;
	if (squeezes > 0)
		finding_say(finding,
			    "%s times a second on CPU %d it uses up its budget and has to leave "
			    "packets waiting (it is squeezed).",
			    RATE(squeezes), squeezed_cpu);
	if (drops > 0)
		finding_say(finding,
			    "%s packets a second are dropped on CPU %d, since its queue is full.",
			    RATE(drops), dropping_cpu);
}
