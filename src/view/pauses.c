// SPDX-License-Identifier: GPL-2.0
#include "view/pauses.h"

#include <stdlib.h>

#include "util/text.h"
#include "view/units.h"

#define NOTABLE_STEAL_PERCENT 1.0

/* On a healthy virtual machine, a timer is a millisecond or two late now and then. */
#define NOTABLY_LATE_NS (5 * NS_PER_MS)

double notable_steal_percent(const struct interval *interval)
{
	struct cpu_time time = interval_cpu_time(interval);
	uint64_t total_ns = cpu_time_total_ns(&time);
	double percent = total_ns ? 100.0 * (double)time.steal_ns / (double)total_ns : 0;

	return percent >= NOTABLE_STEAL_PERCENT ? percent : 0;
}

/* The row of the timer interrupt that came latest, if that was late enough to mention; or NULL. */
static const struct row *latest_timer(const struct interval *interval)
{
	const struct row *latest = NULL;

	for_each_row(row, interval)
		if (row_is_timer_interrupt(row) && row->delay.max.ns >= NOTABLY_LATE_NS &&
		    (!latest || row->delay.max.ns > latest->delay.max.ns))
			latest = row;
	return latest;
}

char *describe_timer_causes(const struct interval *interval, int cpu)
{
	struct cpu_time time = cpu_times_of(&interval->cpu_times, cpu);
	char *text = xstrdup("Either interrupts were off, or a hypervisor or the firmware paused "
			     "the CPU; these cannot be told apart.");

	if (time.steal_ns)
		text_append(&text, " That CPU had %s of steal time in all.",
			    format_ns(NUMBER_BUFFER, time.steal_ns));
	else if (cpu_time_total_ns(&time))
		text_append(&text, " That CPU had no steal time.");
	return text;
}

char *describe_late_timer(const struct interval *interval)
{
	const struct row *row = latest_timer(interval);
	char *text, *causes;

	if (!row)
		return NULL;
	text = xasprintf("The timer interrupt came %s late",
			 format_ns(NUMBER_BUFFER, row->delay.max.ns));
	if (row->delay.max.cpu != NO_CPU)
		text_append(&text, " on CPU %d", row->delay.max.cpu);
	causes = describe_timer_causes(interval, row->delay.max.cpu);
	text_append(&text, ". %s", causes);
	free(causes);
	return text;
}
