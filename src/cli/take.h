/* SPDX-License-Identifier: GPL-2.0 */
/* What each option does with its argument. All report a bad one themselves, as -EINVAL. */
#pragma once

#include "cli/config.h"

/* The whole command line, which it hands to those below. */
int take_arguments(struct config *config, int argc, char **argv);

int take_class(struct config *config, const char *name);
int take_cpus(struct config *config, const char *list);
int take_name(struct config *config, const char *glob);
int take_pid(struct config *config, const char *word);
int take_cgroup(struct config *config, const char *path);
int take_duration(struct config *config, const char *time);
int take_interval(struct config *config, const char *time);
int take_count(struct config *config, const char *number);
int take_key(struct config *config, const char *name);
int take_sort_key(struct config *config, const char *name);
int take_field(struct config *config, const char *name);
int take_counter(struct config *config, const char *name);
int take_slower(struct config *config, const char *threshold);
int take_format(struct config *config, const char *name);
int take_fail_if(struct config *config, const char *expression);
int take_max_rows(struct config *config, const char *number);
