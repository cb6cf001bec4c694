/* SPDX-License-Identifier: GPL-2.0 */
/* Performance counters for each work. Each has an own clock, as time has: see struct context. */
#pragma once

#include "bpf/base.h"

struct counter_bases {
	struct counter_values of[PARKED_DEPTH];
};

struct counter_state {
	struct counter_values bases[NR_FRAMES]; /* begins with a struct counter_bases */
	struct counter_values spent[LEVEL_NONE + 1];
};

MAP(PERF_EVENT_ARRAY, counter_events, __u32, __u32, 1, 0); /* by counter, then by CPU */
MAP(PERCPU_ARRAY, counter_states, __u32, struct counter_state, 1, 0);
MAP(ARRAY, row_counters, __u32, struct counter_values, 1, BPF_F_MMAPABLE);
MAP(HASH, parked_counters, __u32, struct counter_bases, 1, 0);

enum counter_update {
	COUNTER_ENTER,
	COUNTER_LEAVE,
	COUNTER_FLIP, /* turns a base into the amount so far, or back */
};

INLINE void add_value(struct counter_value *to, const struct counter_value *from, __s64 sign)
{
	to->raw += sign * ONCE(from->raw);
	to->enabled_ns += sign * ONCE(from->enabled_ns);
	to->running_ns += sign * ONCE(from->running_ns);
}

INLINE void read_own(struct cpu_state *cpu, struct counter_state *state, __u32 counter,
		     struct counter_value *own)
{
	__u64 index = counter * settings.nr_cpus + cpu->context.cpu;

	for (int i = 0; i < 2; i++) {
		__u64 hard_ns = ONCE(cpu->context.spent_ns[LEVEL_HARD]);

		if (settings.has_counter_times) {
			bpf_perf_event_read_value(&counter_events, index, (void *)own,
						  sizeof(*own));
		} else {
			/* The collector has pinned the counter, so it runs all of the time. */
			own->raw = bpf_perf_event_read(&counter_events, index);
			own->enabled_ns = own->running_ns = bpf_ktime_get_ns();
		}
		for (int level = 0; level < LEVEL_NONE; level++)
			add_value(own, &state->spent[level].of[counter], -1);
		if (hard_ns == ONCE(cpu->context.spent_ns[LEVEL_HARD]))
			return;
	}
}

SLOW_PATH int update_counter(__u32 slot, __u32 update, __u32 which)
{
	struct counter_state *state = element(&counter_states, 0);
	__u64 counter = bounded(which, MAX_PERF_COUNTERS);
	struct cpu_state *cpu = this_cpu();
	struct counter_value own = {}, *base;
	struct counter_values *sums;
	struct frame *frame;

	if (!state || !cpu)
		return 0;
	frame = frame_at(cpu, slot);
	base = &state->bases[bounded(slot, NR_FRAMES)].of[counter];
	if (slot == SLICE && cpu->context.depth)
		own = state->bases[0].of[counter];
	else
		read_own(cpu, state, counter, &own);
	if (update != COUNTER_ENTER)
		add_value(&own, base, -1);
	if (update != COUNTER_LEAVE) {
		*base = own;
		return 0;
	}

	sums = element(&row_counters, frame->row);
	/* A counter that is unreadable, as on a CPU that came online later, seems to go back. */
	if (!sums || (__s64)(own.raw | own.enabled_ns | own.running_ns) < 0)
		return 0;
	add_value(&sums->of[counter], &own, 1);
	if (!frame->is_part)
		add_value(&state->spent[bounded(frame->level, LEVEL_NONE + 1)].of[counter], &own,
			  1);
	return 0;
}

INLINE void update_counters(__u32 slot, enum counter_update update)
{
	for (__u32 counter = 0; counter < settings.nr_counters; counter++)
		update_counter(slot, update, counter);
}

INLINE void flip_counters(void)
{
	for (__u32 slot = 0; slot < PARKED_DEPTH; slot++)
		update_counters(slot, COUNTER_FLIP);
}

INLINE void park_counters(__u32 tid)
{
	struct counter_state *state = settings.nr_counters ? element(&counter_states, 0) : NULL;

	if (!state)
		return;
	flip_counters();
	bpf_map_update_elem(&parked_counters, &tid, state, BPF_ANY);
}

INLINE void resume_counters(__u32 tid)
{
	struct counter_state *state = settings.nr_counters ? element(&counter_states, 0) : NULL;
	struct counter_bases *bases = state ? bpf_map_lookup_elem(&parked_counters, &tid) : NULL;

	if (!state || !bases)
		return;
	*(struct counter_bases *)state = *bases;
	bpf_map_delete_elem(&parked_counters, &tid);
	flip_counters();
}
