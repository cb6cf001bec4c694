/* SPDX-License-Identifier: GPL-2.0 */
/* What timehist --profile adds to an atom. */
#pragma once

#include "format/json/field.h"

/* Of a struct explanation. Reading may allocate, even if it fails. */
extern const struct field explanation_fields[];
