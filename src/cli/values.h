/* SPDX-License-Identifier: GPL-2.0 */
/* Parses times, numbers and lists. Letter case and surrounding spaces are ignored. */
#pragma once

#include <stdint.h>

#include "model/scope.h"

/*
 * "200ms", "1.5 s", "2m": the units are ns, us, ms, s, m, h and d. A bare number counts in
 * bare_unit_ns; if that is 0, any but zero gives -EDOM. Other faults are -EINVAL and -ERANGE.
 */
int parse_time(const char *text, uint64_t bare_unit_ns, uint64_t *ns);

/* A whole decimal number. Gives -EINVAL or -ERANGE. */
int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number);

/* Appends the words between commas or spaces. */
void parse_list(const char *text, struct texts *words);
