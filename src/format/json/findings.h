/* SPDX-License-Identifier: GPL-2.0 */
/* A report's "findings". They are worked out from its other keys, and so are never read. */
#pragma once

#include "format/json/field.h"

extern const struct codec findings_codec; /* of coding->view */
