/* SPDX-License-Identifier: GPL-2.0 */
/* Timer callbacks. */
#pragma once

#include "bpf/engine.h"

SEC("?tp_btf/timer_expire_entry")
int BPF_PROG(timer__enter, struct timer_list *timer)
{
	enter_softirq_callback(CLASS_TIMER, timer->function);
	return 0;
}

SEC("?raw_tp/timer_expire_exit")
int timer__leave(void *ctx)
{
	leave(this_cpu(), CLASS_TIMER, LEVEL_SOFT, true);
	return 0;
}
