/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of counts by a number: a device's lines, the GPEs, and softnet's counts for each CPU. */
#pragma once

#include "format/json/field.h"

/* struct counts, as a list of objects. The field's members are those of a struct keyed_count. */
extern const struct codec counts_codec;
extern const struct field line_fields[], gpe_fields[];

/* The array interval.softnet, as one list; null if it is not known. */
extern const struct codec softnet_codec;

/* Only written: a row's or a share's "squeezed" and "dropped". The value is its CPU, an int. */
extern const struct codec row_softnet_codec;
