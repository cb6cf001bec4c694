/* SPDX-License-Identifier: GPL-2.0 */
/* High-resolution timer callbacks. The delay is how late one fired; its source is who armed it. */
#pragma once

#include "bpf/engine.h"

#define NR_CLOCK_IDS 16

/*
 * When each timer was last armed for a time that had already passed, which is a way to say "now".
 */
MAP(LRU_HASH, overdue_timers, __u64, __u64, 1, 0);
__u64 last_overdue_ns CACHE_ALIGNED; /* the latest of those, which spares most timers the lookup */

/* Setting a clock, or a suspend, makes its timers overdue without anyone having held them up. */
struct timer_clock {
	__s64 offset_ns;
	__u64 set_ns; /* when a change of the offset was noticed */
};

static struct timer_clock timer_clocks[NR_CLOCK_IDS];

/* When a timer must fire at the latest, on the monotonic clock. It may be negative. */
INLINE __s64 due_ns_of(struct hrtimer *timer, struct hrtimer_clock_base *base)
{
	/* The type of hrtimer.node varies, but the expiry is always its last field. */
	char *end = (char *)timer + bpf_core_field_offset(timer->node) +
		    bpf_core_field_size(timer->node);

	/* Not as an offset in the load itself: the JIT of 6.1 reads 0 at a negative one. */
	return (__s64)*words_of(end - sizeof(__s64)) - base->offset;
}

/* When the timer's clock was last found to have been set, or 0. */
INLINE __u64 clock_set_ns(struct hrtimer_clock_base *base, __u64 now_ns)
{
	__s64 offset_ns = base->offset;
	struct timer_clock *clock;

	if (likely(!offset_ns))
		return 0;
	clock = &timer_clocks[bounded(base->clockid, NR_CLOCK_IDS)];
	if (clock->offset_ns != offset_ns) {
		clock->set_ns = clock->offset_ns ? now_ns : 0;
		clock->offset_ns = offset_ns;
	}
	return clock->set_ns;
}

SEC("?tp_btf/hrtimer_start")
int BPF_PROG(hrtimer__raise, struct hrtimer *timer)
{
	struct hrtimer_clock_base *base = timer->base;
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), address;

	if (!cpu)
		return 0;
	address = address_of(timer, &cpu->scratch[CLASS_HRTIMER]);
	clock_set_ns(base, now_ns);
	if_unlikely(due_ns_of(timer, base) < (__s64)now_ns) {
		bpf_map_update_elem(&overdue_timers, &address, &now_ns, BPF_ANY);
		if (now_ns > last_overdue_ns)
			last_overdue_ns = now_ns;
	}
	if_unlikely(settings.source_wants)
		note_timer_source(ctx, cpu, address);
	return 0;
}

/* When a timer's delay began: when it was due, but not before it was armed. 0 if unknown. */
INLINE __u64 delay_start_ns(struct hrtimer *timer, __u64 address, __u64 now_ns)
{
	struct hrtimer_clock_base *base = timer->base;
	__s64 due_ns = due_ns_of(timer, base);

	if_unlikely(due_ns < (__s64)last_overdue_ns) {
		__s64 *armed_ns = bpf_map_lookup_elem(&overdue_timers, &address);

		if (armed_ns && *armed_ns > due_ns)
			due_ns = *armed_ns;
	}
	if (due_ns < (__s64)clock_set_ns(base, now_ns) || due_ns < (__s64)tracing_since_ns)
		return 0;
	return earlier(due_ns, now_ns); /* it may fire early, within its slack */
}

SEC("?tp_btf/hrtimer_expire_entry")
int BPF_PROG(hrtimer__enter, struct hrtimer *timer)
{
	enum level level = timer->is_soft ? LEVEL_SOFT : LEVEL_HARD;
	struct entry entry = { .class = CLASS_HRTIMER, .level = LEVEL_HARD };
	struct cpu_state *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns(), slot, address, *scratch;
	struct frame *caller;

	if (!cpu)
		return 0;
	/*
	 * An interrupt that has no tracepoint, as Hyper-V's tick, leaves its timers without a
	 * parent.
	 */
	caller = top_frame(cpu);
	entry.is_part = caller && caller->level == level;
	/* A soft timer has none only if its softirq began before tracing did. */
	if ((level == LEVEL_SOFT && !entry.is_part) || !push(cpu, &slot))
		return 0;
	scratch = &frame_at(cpu, slot)->func;
	address = address_of(timer, scratch);
	entry.func = address_of(timer->function, scratch);
	if (is_delayed(CLASS_HRTIMER))
		entry.raise = (struct raise){ delay_start_ns(timer, address, now_ns),
					      timer_source(address) };
	enter(cpu, slot, &entry, now_ns);
	return 0;
}

SEC("?raw_tp/hrtimer_expire_exit")
int hrtimer__leave(void *ctx)
{
	leave(this_cpu(), CLASS_HRTIMER, LEVEL_HARD, true);
	return 0;
}
