/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Device polls. The tracepoint fires afterwards, so a poll starts at the entry of NET_RX or the end
 * of the last poll. Busy and threaded polls have no known start: they are counted, but not timed.
 */
#pragma once

#include "bpf/engine.h"

SEC("?tp_btf/napi_poll")
int napi__enter_and_leave(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_NAPI, .level = LEVEL_SOFT };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();
	struct net_device *device = ((struct napi_struct *)ctx[0])->dev;
	int packets = (int)ctx[1], budget = (int)ctx[2];
	struct instant start, now;
	struct frame *parent, *frame;
	struct sums *sums;
	__u64 slot;

	if (!cpu || !push(cpu, &slot))
		return 0;
	start = now = steady_clocks(cpu, now_ns);
	parent = frame_at(cpu, slot - 1);
	entry.is_part = slot && parent->class == CLASS_SOFTIRQ && parent->number == NET_RX_SOFTIRQ;
	if (entry.is_part) {
		start = cpu->lap_ns > parent->start_ns
				? (struct instant){ cpu->lap_ns, cpu->lap_own_ns }
				: (struct instant){ parent->start_ns, parent->base_ns };
		cpu->lap_ns = now.ns;
		cpu->lap_own_ns = now.own_ns;
	} else {
		entry.flags = FRAME_UNTIMED;
	}
	/* The backlog has no device, and so no text. */
	entry.text = number_of(device, &frame_at(cpu, slot)->text);
	if (entry.text) {
		entry.text += bpf_core_field_offset(device->name);
		entry.hash = mix_name(1, device->name);
		entry.number = 1;
	}

	enter_at(cpu, slot, start, &entry);
	frame = frame_at(cpu, slot);
	sums = sums_of(frame);
	if (sums && packets > 0) {
		sums->extras[NAPI_PACKETS] += packets;
		sums->extras[NAPI_FULL_POLLS] += packets >= budget;
	}
	if (!finish_quickly(cpu, frame, KIND(CLASS_NAPI, LEVEL_SOFT, true, 0), now.ns))
		finish_carefully(slot, now.ns, now.own_ns, 0);
	pop(cpu, slot);
	return 0;
}
