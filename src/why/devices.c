// SPDX-License-Identifier: GPL-2.0
/* A device that has several interrupt lines, and yet sends nearly all its interrupts to one CPU. */
#include <string.h>

#include "why/rules.h"
#include "why/words.h"

#define ONE_CPU_FRACTION 0.95

/* A line counts if it has this much of its device's interrupts. */
#define ACTIVE_LINE_FRACTION 0.01

static bool is_line_of(const struct work *work, const char *device)
{
	return work->class == CLASS_IRQ && work->device && !strcmp(work->device, device);
}

/* Gives how many lines are active, and the one that fires most. */
static size_t count_lines(const struct view *lines, const struct row *device,
			  const struct work **busiest)
{
	uint64_t most = 0;
	size_t count = 0;

	for_each_row(line, &lines->interval) {
		if (!is_line_of(line->work, device->work->device))
			continue;
		count += (double)line->count >= ACTIVE_LINE_FRACTION * (double)device->count;
		if (line->count >= most) {
			most = line->count;
			*busiest = line->work;
		}
	}
	return count;
}

static void examine(const struct evidence *evidence, struct findings *findings,
		    const struct view *lines, const struct row *device)
{
	struct cpu_share share = busiest_share(device, NO_CPU);
	double rate = per_second(evidence, share.count),
	       load = fraction_of_run(evidence, share.cpu_ns);
	const struct work *busiest = NULL;
	struct finding *finding = NULL;
	size_t nr_lines;

	if ((double)share.count < ONE_CPU_FRACTION * (double)device->count ||
	    !(reaches(evidence, LIMIT_CROWDED, rate) || reaches(evidence, LIMIT_BUSY, load)))
		return;
	nr_lines = count_lines(lines, device, &busiest);
	if (nr_lines < 2 || !busiest->name)
		return;
	for_each_finding(known, findings)
		if (is_line_of(known->work, device->work->device) &&
		    (!finding || known->score > finding->score))
			finding = known;
	if (!finding)
		finding = add_busy(evidence, findings, group_of(evidence, busiest), FINDING_STORM,
				   count_score(LIMIT_CROWDED, rate));
	finding->score = MAX(finding->score, times_limit(LIMIT_BUSY, load));
	finding_say(
		finding,
		"All %zu busy interrupt lines of the device %s go to CPU %d: together %s interrupts a "
		"second, and %s of its time.",
		nr_lines, device->work->device, share.cpu, RATE(rate), SHARE(load));
}

void find_crowded_devices(const struct evidence *evidence, struct findings *findings)
{
	struct scope scope = { .classes = CLASS_BIT(CLASS_IRQ) };
	struct view lines, devices;

	/* A filter hides where the other interrupts went. */
	if (evidence->focused || cpus_count(&evidence->report->online) < 2)
		return;
	view_gather(&lines, evidence->report, &scope);
	scope.by = BY_DEVICE;
	view_gather(&devices, &lines.interval, &scope);
	for_each_row(device, &devices.interval)
		if (device->work->device && findings->count < MAX_CANDIDATES)
			examine(evidence, findings, &lines, device);
	view_free(&devices);
	view_free(&lines);
}
