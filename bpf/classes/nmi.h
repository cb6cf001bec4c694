/* SPDX-License-Identifier: GPL-2.0 */
/* Handlers of non-maskable interrupts. The tracepoint fires afterwards, with the duration. */
#pragma once

#include "bpf/engine.h"

SEC("?raw_tp/nmi_handler")
int BPF_PROG(nmi__enter_and_leave, __u64 handler, __u64 duration_ns)
{
	struct entry entry = { .class = CLASS_NMI, .level = LEVEL_HARD, .func = handler };
	__u64 run_ns = elapsed(0, duration_ns);
	struct cpu_state *cpu = this_cpu();
	struct instant now;
	__u64 slot;

	if (!cpu || !push_past(cpu, &slot))
		return 0;
	ONCE(cpu->in_nmi) = true;
	now = clocks_at(cpu, bpf_ktime_get_ns());
	enter_past(cpu, slot, &entry, (struct instant){ now.ns - run_ns, now.own_ns - run_ns });
	hide_if_sampler(cpu, CLASS_NMI);
	finish_slowly(slot, now.ns, now.own_ns, EXTRA_NOTHING);
	ONCE(cpu->in_nmi) = false;
	pop(cpu, slot);
	return 0;
}
