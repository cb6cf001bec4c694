/* SPDX-License-Identifier: GPL-2.0 */
/* Labels in Prometheus's text format. */
#pragma once

#include "model/work.h"

/* A label to follow others: ,name="value" with any bytes kept as text. Free it. */
char *labels_one(const char *name, const char *value);

/* The labels of a work under these --by keys, without braces. A flight has a state. Free it. */
char *labels_of(const struct work *work, int cpu, unsigned int by, const char *state);
