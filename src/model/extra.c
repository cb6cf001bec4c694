// SPDX-License-Identifier: GPL-2.0
#include "model/extra.h"

#include "util/base.h"
#include "util/text.h"

#define EXTRA_ROW(constant, class, slot, flags, name, heading, help, metric_help, phrase) \
	{ class, slot, flags, name, metric_help, phrase },

const struct extra extra_table[] = { CLASS_EXTRAS(EXTRA_ROW){ 0 } };

char *extra_key(const struct extra *extra, const char *time_unit)
{
	return text_to_key(
		xasprintf("%s%s", extra->name, extra->flags & EXTRA_IS_TIME ? time_unit : ""));
}
