/* SPDX-License-Identifier: GPL-2.0 */
/* What each option does with its argument. All report a bad one themselves, as -EINVAL. */
#pragma once

#include "cli/config.h"

int take_classes(struct config *config, const char *list);
int take_cpus(struct config *config, const char *list);
int take_name(struct config *config, const char *glob);
int take_pids(struct config *config, const char *list);
int take_cgroup(struct config *config, const char *path);
int take_duration(struct config *config, const char *time);
int take_interval(struct config *config, const char *time);
int take_count(struct config *config, const char *number);
int take_by(struct config *config, const char *list);
int take_sort(struct config *config, const char *list);
int take_fields(struct config *config, const char *list);
int take_counters(struct config *config, const char *list);
int take_slower(struct config *config, const char *threshold);
int take_format(struct config *config, const char *name);
int take_fail_if(struct config *config, const char *expression);
int take_max_rows(struct config *config, const char *number);
