/* SPDX-License-Identifier: GPL-2.0 */
/* Timer callbacks. */
#pragma once

#include "bpf/engine.h"

SEC("?tp_btf/timer_expire_entry")
int timer__enter(__u64 *ctx)
{
	enter_softirq_callback(CLASS_TIMER, ((struct timer_list *)ctx[0])->function);
	return 0;
}

SEC("?raw_tp/timer_expire_exit")
int timer__leave(__u64 *ctx)
{
	leave(CLASS_TIMER, LEVEL_SOFT, true);
	return 0;
}
