/* SPDX-License-Identifier: GPL-2.0 */
/* High-resolution timer callbacks. The delay is how late one fired; its source is who armed it. */
#pragma once

#include "bpf/engine.h"

SEC("?raw_tp/hrtimer_start")
int hrtimer__source(__u64 *ctx)
{
	note_timer_source(ctx, ctx[0]);
	return 0;
}

/* The type of hrtimer.node varies, but the expiry is always its last field. */
HOT __s64 hard_expiry(struct hrtimer *timer)
{
	char *end = (char *)timer + bpf_core_field_offset(timer->node) +
		    bpf_core_field_size(timer->node);

	/* Not as an offset in the load itself: the JIT of 6.1 reads 0 at a negative one. */
	return *words_of(end - sizeof(__s64));
}

SEC("?tp_btf/hrtimer_expire_entry")
int hrtimer__enter(__u64 *ctx)
{
	struct entry entry = { .class = CLASS_HRTIMER, .level = LEVEL_HARD };
	struct cpu_state *cpu = this_cpu();
	__u64 slot, *scratch;
	struct hrtimer *timer = (void *)ctx[0];

	if (!cpu || !push(cpu, &slot))
		return 0;
	scratch = &frame_at(cpu, slot)->func;
	entry.raise.source_party = timer_source(number_of(timer, scratch));
	entry.func = number_of(timer->function, scratch);
	if (is_delayed(CLASS_HRTIMER)) {
		__s64 due_ns = hard_expiry(timer) - timer->base->offset;

		/* One set for a time before the boot is a way to say "now", and is not late. */
		if (due_ns > 0)
			entry.raise.ns = due_ns;
	}
	entry.is_part = slot;
	enter(cpu, slot, &entry);
	return 0;
}

SEC("?raw_tp/hrtimer_expire_exit")
int hrtimer__leave(__u64 *ctx)
{
	leave(CLASS_HRTIMER, LEVEL_HARD, true);
	return 0;
}
