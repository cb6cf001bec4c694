/* SPDX-License-Identifier: GPL-2.0 */
/* Tasklet callbacks. */
#pragma once

#include "bpf/engine.h"

/* Some backports pass only the function. A second argument is what marks the usual form. */
SEC("?raw_tp/tasklet_entry")
int tasklet__enter(__u64 *ctx)
{
	__u64 func = ctx[0];

	barrier_var(func); /* or the compiler would index ctx, which the verifier forbids */
	if (settings.has_tasklet_argument)
		func = ctx[1];
	enter_softirq_callback(CLASS_TASKLET, (void *)func);
	return 0;
}

SEC("?raw_tp/tasklet_exit")
int tasklet__leave(__u64 *ctx)
{
	leave(CLASS_TASKLET, LEVEL_SOFT, true);
	return 0;
}
