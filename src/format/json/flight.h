/* SPDX-License-Identifier: GPL-2.0 */
/* A report's list of work in flight. */
#pragma once

#include "format/json/field.h"

extern const struct codec flights_codec; /* struct interval */
