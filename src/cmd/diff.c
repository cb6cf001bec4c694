// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/cmd.h"
#include "util/log.h"

int cmd_diff(const struct config *config)
{
	(void)config;
	return log_fail(-ENOSYS, "diff is not written yet");
}
