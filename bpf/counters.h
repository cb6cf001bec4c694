/* SPDX-License-Identifier: GPL-2.0 */
/* Performance counters for each work. Each has an own clock, as time has: see struct context. */
#pragma once

#include "bpf/base.h"

struct meter_bases {
	struct readings of[PARKED_DEPTH];
};

struct meter_state {
	struct readings bases[NR_FRAMES]; /* begins with a struct meter_bases */
	struct readings spent[LEVEL_NONE + 1];
};

MAP(PERF_EVENT_ARRAY, meter_events, __u32, __u32, 1, 0); /* by meter, then by CPU */
MAP(PERCPU_ARRAY, meter_states, __u32, struct meter_state, 1, 0);
MAP(ARRAY, row_meters, __u32, struct readings, 1, BPF_F_MMAPABLE);
MAP(HASH, parked_meters, __u32, struct meter_bases, 1, 0);

enum meter_step {
	METER_ENTER,
	METER_LEAVE,
	METER_FLIP, /* turns a base into the amount so far, or back */
};

INLINE void add_reading(struct reading *to, const struct reading *from, __s64 sign)
{
	to->raw += sign * ONCE(from->raw);
	to->enabled_ns += sign * ONCE(from->enabled_ns);
	to->running_ns += sign * ONCE(from->running_ns);
}

INLINE void read_own(struct cpu_state *cpu, struct meter_state *state, __u32 meter,
		     struct reading *own)
{
	__u64 index = meter * settings.nr_cpus + cpu->context.cpu;

	for (int i = 0; i < 2; i++) {
		__u64 hard_ns = ONCE(cpu->context.spent_ns[LEVEL_HARD]);

		if (settings.has_meter_times) {
			bpf_perf_event_read_value(&meter_events, index, (void *)own, sizeof(*own));
		} else {
			/* The collector has pinned the counter, so it runs all of the time. */
			own->raw = bpf_perf_event_read(&meter_events, index);
			own->enabled_ns = own->running_ns = bpf_ktime_get_ns();
		}
		for (int level = 0; level < LEVEL_NONE; level++)
			add_reading(own, &state->spent[level].of[meter], -1);
		if (hard_ns == ONCE(cpu->context.spent_ns[LEVEL_HARD]))
			return;
	}
}

SLOW_PATH int step_meter(__u32 slot, __u32 step, __u32 which)
{
	struct meter_state *state = element(&meter_states, 0);
	__u64 meter = bounded(which, MAX_METERS);
	struct cpu_state *cpu = this_cpu();
	struct reading own = {}, *base;
	struct readings *sums;
	struct frame *frame;

	if (!state || !cpu)
		return 0;
	frame = frame_at(cpu, slot);
	base = &state->bases[bounded(slot, NR_FRAMES)].of[meter];
	if (slot == SLICE && cpu->context.depth)
		own = state->bases[0].of[meter];
	else
		read_own(cpu, state, meter, &own);
	if (step != METER_ENTER)
		add_reading(&own, base, -1);
	if (step != METER_LEAVE) {
		*base = own;
		return 0;
	}

	sums = element(&row_meters, frame->row);
	/* A counter that is unreadable, as on a CPU that came online later, seems to go back. */
	if (!sums || (__s64)(own.raw | own.enabled_ns | own.running_ns) < 0)
		return 0;
	add_reading(&sums->of[meter], &own, 1);
	if (!frame->is_part)
		add_reading(&state->spent[bounded(frame->level, LEVEL_NONE + 1)].of[meter], &own,
			    1);
	return 0;
}

INLINE void step_meters(__u32 slot, enum meter_step step)
{
	for (__u32 meter = 0; meter < settings.nr_meters; meter++)
		step_meter(slot, step, meter);
}

INLINE void flip_meters(void)
{
	for (__u32 slot = 0; slot < PARKED_DEPTH; slot++)
		step_meters(slot, METER_FLIP);
}

INLINE void park_meters(__u32 tid)
{
	struct meter_state *state = settings.nr_meters ? element(&meter_states, 0) : NULL;

	if (!state)
		return;
	flip_meters();
	bpf_map_update_elem(&parked_meters, &tid, state, BPF_ANY);
}

INLINE void resume_meters(__u32 tid)
{
	struct meter_state *state = settings.nr_meters ? element(&meter_states, 0) : NULL;
	struct meter_bases *bases = state ? bpf_map_lookup_elem(&parked_meters, &tid) : NULL;

	if (!state || !bases)
		return;
	*(struct meter_bases *)state = *bases;
	bpf_map_delete_elem(&parked_meters, &tid);
	flip_meters();
}
