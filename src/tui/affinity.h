/* SPDX-License-Identifier: GPL-2.0 */
/* Where this machine sends an interrupt. */
#pragma once

#include "model/work.h"

/* CPU lists, to be freed by the caller; or NULL if the work has no line here. */
char *affinity_allowed(const struct work *work);
char *affinity_effective(const struct work *work);
