// SPDX-License-Identifier: GPL-2.0
#include "cmd/fail_if.h"

#include <errno.h>

#include "util/log.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

int fail_if_open(struct fail_if **fail_if, const struct config *config, const struct scope *scope)
{
	return config->fail_ifs.count ? log_fail(-ENOSYS, "--fail-if is not written yet") : 0;
}

void fail_if_test(struct fail_if *fail_if, const struct view *view)
{
}

int fail_if_verdict(const struct fail_if *fail_if)
{
	return 0;
}

void fail_if_close(struct fail_if *fail_if)
{
}
