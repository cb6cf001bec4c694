// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/cmd.h"
#include "util/log.h"

int cmd_serve(const struct config *config)
{
	(void)config;
	return log_fail(-ENOSYS, "serve is not written yet");
}
