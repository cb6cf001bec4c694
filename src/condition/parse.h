/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a condition from its text. */
#pragma once

#include "condition/condition.h"

/*
 * Reads the argument of an option, and reports wrong usage as -EINVAL. Free the condition either
 * way. The scope must outlive it. For bare_is_delay, see column_find().
 */
int condition_parse(struct condition *condition, const char *option, const char *typed,
		    const struct scope *scope, bool bare_is_delay);
void condition_free(struct condition *condition);
