/* SPDX-License-Identifier: GPL-2.0 */
/* Tasklet callbacks. */
#pragma once

#include "bpf/engine.h"

/*
 * The arguments are the tasklet and its function, but some backports pass only the function. There
 * the second must not even be loaded, so it cannot be a named argument.
 */
SEC("?raw_tp/tasklet_entry")
int BPF_PROG(tasklet__enter, __u64 tasklet_or_func)
{
	__u64 func = tasklet_or_func;

	barrier_var(func); /* or the compiler would index ctx, which the verifier forbids */
	if (settings.has_tasklet_argument)
		func = ctx[1];
	enter_softirq_callback(CLASS_TASKLET, (void *)func, 0);
	return 0;
}

SEC("?raw_tp/tasklet_exit")
int tasklet__leave(void *ctx)
{
	leave(this_cpu(), CLASS_TASKLET, LEVEL_SOFT, true);
	return 0;
}
