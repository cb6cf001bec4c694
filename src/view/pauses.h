/* SPDX-License-Identifier: GPL-2.0 */
/* The signs that a CPU stood still: steal time, and a timer interrupt that came late. */
#pragma once

#include "model/interval.h"

/* Steal time as a percentage of the time of the scope's CPUs, if it is worth showing; else 0. */
double notable_steal_percent(const struct interval *interval);

/* Of all interrupts only the timer's has a delay: how long after its programmed time it came. */
static inline bool row_is_timer_interrupt(const struct row *row)
{
	return row->work->class == CLASS_IRQ && row->delay.count;
}

/* What can make a timer late, and how much time was stolen from its CPU. Free it. */
char *describe_timer_causes(const struct interval *interval, int cpu);

/* A few sentences about the latest timer interrupt, to be freed; or NULL if none was late. */
char *describe_late_timer(const struct interval *interval);
