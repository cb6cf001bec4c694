/* SPDX-License-Identifier: GPL-2.0 */
/* Which works a scope lets through. */
#pragma once

#include "model/interval.h"

/* The limit on -n, since each pattern is tried on every work. */
#define MAX_NAMES 1000

/* By class and name. A part also passes under its parent's name. */
bool filter_work(const struct scope *scope, const struct work *work);

/* Whether a pattern of -n matches the work's name, queue, device or full name. */
bool filter_matches(const char *glob, const struct work *work);

/*
 * The classes that come with these without being named: irq brings irq_thread, and kthread thread.
 */
unsigned int companion_classes(unsigned int classes);

/* The classes that would show what runs inside this work, or 0. */
unsigned int part_classes(const struct work *work);
