/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Device polls. The tracepoint fires afterwards, so a poll starts at the entry of NET_RX or the end
 * of the last poll. Busy and threaded polls have no known start: they are counted, but not timed.
 */
#pragma once

#include "bpf/engine.h"

SEC("?tp_btf/napi_poll")
int BPF_PROG(napi__enter_and_leave, struct napi_struct *napi, int packets, int budget)
{
	struct entry entry = { .class = CLASS_NAPI, .level = LEVEL_SOFT };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();
	struct net_device *device = napi->dev;
	struct instant start, now;
	struct frame *parent, *frame;
	struct sums *sums;
	__u64 slot;

	if (!cpu || !push_past(cpu, &slot))
		return 0;
	start = now = steady_clocks(cpu, now_ns);
	parent = frame_at(cpu, slot - 1);
	entry.is_part = slot && parent->class == CLASS_SOFTIRQ && parent->number == NET_RX_SOFTIRQ;
	if (entry.is_part) {
		start = cpu->poll_end_ns > parent->start_ns
				? (struct instant){ cpu->poll_end_ns, cpu->poll_end_own_ns }
				: (struct instant){ parent->start_ns, parent->base_ns };
		cpu->poll_end_ns = now.ns;
		cpu->poll_end_own_ns = now.own_ns;
	} else {
		entry.flags = FRAME_UNTIMED;
	}
	/* The backlog has no device, and so no text. */
	entry.text = address_of(device, &frame_at(cpu, slot)->text);
	if (entry.text) {
		entry.text += bpf_core_field_offset(device->name);
		entry.hash = mix_name(1, device->name);
		entry.number = 1;
	}

	enter_past(cpu, slot, &entry, start);
	frame = frame_at(cpu, slot);
	if_unlikely(makes_profiles() && entry.is_part && cpu->sampler.sampled_ns > start.ns)
		profile_past_atom(slot, now.own_ns - start.own_ns);
	sums = sums_of(frame);
	if (sums && packets > 0) {
		sums->extras[NAPI_PACKETS] += packets;
		sums->extras[NAPI_FULL_POLLS] += packets >= budget;
	}
	if (!finish_quickly(cpu, frame, KIND(CLASS_NAPI, LEVEL_SOFT, true, 0), now.ns))
		finish_slowly(slot, now.ns, now.own_ns, EXTRA_NOTHING);
	pop(cpu, slot);
	return 0;
}
