/* SPDX-License-Identifier: GPL-2.0 */
/* Timer callbacks. A timer's source is who last armed it. */
#pragma once

#include "bpf/engine.h"

SEC("?tp_btf/timer_expire_entry")
int BPF_PROG(timer__enter, struct timer_list *timer)
{
	struct cpu_state *cpu = settings.source_wants ? this_cpu() : NULL;
	__u64 source = cpu ? timer_source(address_of(timer, &cpu->scratch[CLASS_TIMER])) : 0;

	enter_softirq_callback(CLASS_TIMER, timer->function, source);
	return 0;
}

SEC("?raw_tp/timer_expire_exit")
int timer__leave(void *ctx)
{
	leave(this_cpu(), CLASS_TIMER, LEVEL_SOFT, true);
	return 0;
}
