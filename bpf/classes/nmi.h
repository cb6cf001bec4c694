/* SPDX-License-Identifier: GPL-2.0 */
/* Handlers of non-maskable interrupts. The tracepoint fires afterwards, with the duration. */
#pragma once

#include "bpf/engine.h"

SEC("?raw_tp/nmi_handler")
int nmi__enter_and_leave(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_NMI, .level = LEVEL_HARD, .func = ctx[0] };
	__u64 run_ns = elapsed(0, ctx[1]);
	struct cpu_state *cpu = this_cpu();
	struct instant now;
	__u64 slot;

	if (!cpu || !push(cpu, &slot))
		return 0;
	ONCE(cpu->in_nmi) = true;
	now = clocks_at(cpu, bpf_ktime_get_ns());
	enter_at(cpu, slot, (struct instant){ now.ns - run_ns, now.own_ns - run_ns }, &entry);
	finish_carefully(slot, now.ns, now.own_ns, 0);
	ONCE(cpu->in_nmi) = false;
	pop(cpu, slot);
	return 0;
}
