/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each of these checks one option's argument and stores it in the config. They report a bad
 * argument themselves, and return -EINVAL for it.
 */
#pragma once

#include "cli/config.h"

int set_class(struct config *config, const char *name);
int set_cpus(struct config *config, const char *list);
int set_name(struct config *config, const char *glob);
int set_pid(struct config *config, const char *word);
int set_cgroup(struct config *config, const char *path);
int set_duration(struct config *config, const char *time);
int set_interval(struct config *config, const char *time);
int set_count(struct config *config, const char *number);
int set_key(struct config *config, const char *name);
int set_task_unit(struct config *config, const char *name);
int set_cgroup_depth(struct config *config, const char *number);
int set_top(struct config *config, const char *number);
int set_sort_key(struct config *config, const char *name);
int set_field(struct config *config, const char *name);
int set_counter(struct config *config, const char *name);
int set_figure(struct config *config, const char *name);
int set_rate(struct config *config, const char *number);
int set_event(struct config *config, const char *name);
int set_slower(struct config *config, const char *threshold);
int set_format(struct config *config, const char *name);
int set_fail_if(struct config *config, const char *expression);
int set_when(struct config *config, const char *expression);
int set_max_rows(struct config *config, const char *number);
