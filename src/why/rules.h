/* SPDX-License-Identifier: GPL-2.0 */
/* The rules. Each adds findings, or adds to those that earlier rules have made. */
#pragma once

#include "why/evidence.h"
#include "why/finding.h"

/* busy.c: busy and storm. */
void find_busy_works(const struct evidence *evidence, struct findings *findings);
void find_busy_cpus(const struct evidence *evidence, struct findings *findings);

/* A finding that says how much of a CPU the group takes, in which functions, and for whom. */
struct finding *add_busy(const struct evidence *evidence, struct findings *findings,
			 const struct row *group, enum finding_kind kind, double score);

/* devices.c: storm. network.c: squeezed. */
void find_crowded_devices(const struct evidence *evidence, struct findings *findings);
void find_squeezes(const struct evidence *evidence, struct findings *findings);

/* intruders.c: under -C, -p or --cgroup, small work that another process causes. */
void find_intruders(const struct evidence *evidence, struct findings *findings);

/* sleepers.c: stuck and sleeps. */
void find_stuck(const struct evidence *evidence, struct findings *findings);
void find_sleepers(const struct evidence *evidence, struct findings *findings);

/* steal.c */
void find_stolen(const struct evidence *evidence, struct findings *findings);

/* stalls.c: stalled and starved. */
void find_waits(const struct evidence *evidence, struct findings *findings);

/* The finding about this work's group, or NULL. */
static inline struct finding *finding_about(const struct findings *findings,
					    const struct work *work)
{
	for_each_finding(finding, findings)
		if (finding->work && same_group(finding->work, work))
			return finding;
	return NULL;
}
