/* SPDX-License-Identifier: GPL-2.0 */
/* What is wrong with a machine, as a pure function of its report. */
#pragma once

#include "view/view.h"
#include "why/finding.h"

/* At most MAX_FINDINGS, the worst first. Free them with findings_free(). */
struct findings why_find(const struct view *view);

/* What to say when there are none: two short lines. Free them with texts_free(). */
struct texts why_describe_health(const struct view *view);
