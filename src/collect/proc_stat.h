/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs' times in /proc/stat. */
#pragma once

#include "model/cpu_times.h"

/*
 * Gives what each CPU has gained since *last, and updates *last, which is zeroed at first. The
 * result is unknown if the file cannot be read. Free both with cpu_times_free().
 */
struct cpu_times proc_stat_read(struct cpu_times *last);
