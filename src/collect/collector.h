/* SPDX-License-Identifier: GPL-2.0 */
/* The tracer as the commands see it: intervals and slow atoms from the running kernel. */
#pragma once

#include "collect/config.h"
#include "model/interval.h"

struct collector;

/*
 * Loads and attaches, after which the first interval has begun. It reports its own failure:
 * -EINVAL means wrong usage, such as an unknown counter, and anything else could not be done.
 */
int collector_open(struct collector **opened, const struct collect_config *config);
void collector_close(struct collector *collector);

/* Call collector_service() whenever this descriptor is readable. */
int collector_fd(const struct collector *collector);
void collector_service(struct collector *collector);

/*
 * Ends the interval, moves it into the empty *interval, and begins the next. Its rows are always
 * BY_CPU, and its scope has the classes that are really traced. Slow atoms that are still held
 * back for ordering are delivered first.
 */
void collector_read(struct collector *collector, struct interval *interval);

/* The room that the kernel has for rows: the limit to give interval_trim(). */
unsigned int collector_max_rows(const struct collector *collector);
