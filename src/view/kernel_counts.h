/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel counts for itself, and that explains a row: NET_RX's budget, and ACPI's GPEs. */
#pragma once

#include "model/interval.h"

/* Whether it is a row of NET_RX that has these counts. They cannot be split by task or source. */
bool row_has_softnet(const struct interval *interval, const struct row *row);

/* The count of one CPU; or with ALL_CPUS, of all that the interval's scope lets through. */
uint64_t softnet_count(const struct interval *interval, enum softnet_counter counter, int cpu);

bool work_is_acpi(const struct work *work);

/* Sentences, to be freed. Each is NULL if there is nothing to tell, or no row that it is about. */
char *describe_softnet(const struct interval *interval);
char *describe_gpes(const struct interval *interval);
