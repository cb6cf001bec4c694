/* SPDX-License-Identifier: GPL-2.0 */
/* Where this machine sends an interrupt. */
#pragma once

#include "model/work.h"

/* "0-7, in effect 2", to be freed by the caller; or NULL if the work has no line here. */
char *affinity_describe(const struct work *work);
