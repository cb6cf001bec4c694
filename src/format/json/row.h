/* SPDX-License-Identifier: GPL-2.0 */
/* A report's list of rows. */
#pragma once

#include "format/json/field.h"

/* Of a struct interval. It writes the rows of coding->view, in that view's order. */
extern const struct codec rows_codec;
