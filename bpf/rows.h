/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding an atom's row. Rows are handed out on first sight, and found again through a small cache
 * on each CPU, so the hot path looks up no hash map. Row 0 is never handed out, and never read.
 */
#pragma once

#include "bpf/party.h"

MAP(ARRAY, rows, __u32, struct sums, 1, BPF_F_MMAPABLE);
MAP(HASH, row_ids, __u64, __u32, 1, 0);
MAP(ARRAY, row_parties, __u32, struct party, 1, BPF_F_MMAPABLE);

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, 1);
	__uint(value_size, sizeof(__u32));
} free_rows SEC(".maps");

__u64 rows_taken CACHE_ALIGNED; /* ever */
__u64 rows_in_use;		/* less the "(other)" rows; the collector takes from it */
__u32 modules_freed;

RARE int clear_row_cache(__u32 cpu_id)
{
	struct cpu_state *cpu = element(&cpus, cpu_id);

	for (int i = 0; cpu && i < ROW_CACHE_LEN; i++)
		ONCE(cpu->row_cache[i]) = 0;
	return 0;
}

/* Another module may now put another function at the same address. */
SEC("?raw_tp/module_free")
int rows__watch_modules(void *ctx)
{
	__sync_fetch_and_add(&modules_freed, 1);
	for (__u32 cpu = 0; cpu < settings.nr_cpus; cpu++)
		clear_row_cache(cpu);
	return 0;
}

HOT struct sums *sums_of(struct frame *frame)
{
	return bpf_map_lookup_elem(&rows, &frame->row);
}

HOT bool is_refused(const struct frame *frame)
{
	return (settings.task_wants & WANT_FILTER) && is_shown(frame->class) && !frame->task_party;
}

/* Without splits and filters, it is just the key. */
HOT __u64 finest_id(const struct frame *frame)
{
	__u64 key = frame->key;

	if (is_refused(frame))
		return ~key;
	if (is_split(frame->class)) {
		key = mix(key, settings.task_wants ? frame->task_party : 0);
		key = mix(key, settings.split_by_source ? frame->source_party : 0);
	}
	return key;
}

HOT void name_function(struct label *label)
{
	static const char format[] = "%ps";
	char *symbol = label->name.symbol;
	__u32 doorbell = 0;
	long size;

	label->in_module = true;
	label->modules_freed = modules_freed;
	if (!settings.has_snprintf) {
		bpf_ringbuf_output(&ring, &doorbell, sizeof(doorbell), BPF_RB_FORCE_WAKEUP);
		return;
	}
	size = bpf_snprintf(symbol, SYMBOL_LEN, format, &label->name.func, sizeof(__u64));
	if (size < SYMBOL_LEN)
		label->in_module = symbol[bounded(size - 2, SYMBOL_LEN)] == ']';
}

/* The collector zeroes a row's parties when it frees the row. */
HOT bool copy_party(__u32 row, __u32 which, __u64 id)
{
	struct party *party = id ? bpf_map_lookup_elem(&parties, &id) : NULL;
	__u32 index = row * ROW_PARTIES + which;

	if (party)
		bpf_map_update_elem(&row_parties, &index, party, BPF_ANY);
	return party || !id;
}

HOT bool has_room(enum grain grain)
{
	return grain == GRAIN_CLASS || rows_in_use < (grain == GRAIN_FINE ? settings.max_fine_rows
									  : settings.max_work_rows);
}

RARE __u32 new_row(__u32 slot, __u64 id, __u32 grain, __u32 overflow)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	struct label *label;
	__u32 row = 0;

	if (!cpu || maps_are_off_limits(cpu) || !has_room(grain))
		return 0;
	frame = frame_at(cpu, slot);
	ONCE(cpu->in_maps)++;
	bpf_map_pop_elem(&free_rows, &row);
	ONCE(cpu->in_maps)--;
	label = element(&labels, row);
	if (!row || !label)
		return 0;
	__sync_fetch_and_add(&rows_taken, 1);

	label->name.class = frame->class;
	label->name.is_other = grain == GRAIN_CLASS;
	label->cpu = cpu->context.cpu;
	label->is_part = frame->is_part;
	label->parent = frame_at(cpu, slot - 1)->row;
	label->grain = grain;
	label->hidden = is_refused(frame);
	if (grain != GRAIN_CLASS) {
		__sync_fetch_and_add(&rows_in_use, 1);
		label->name.func = frame->func;
		label->name.number = frame->number;
		if (frame->text)
			bpf_probe_read_kernel_str(label->name.text, TEXT_LEN, (void *)frame->text);
		if (frame->func)
			name_function(label);
	}
	if (grain == GRAIN_FINE && is_split(frame->class)) {
		overflow |= settings.task_wants && !copy_party(row, ROW_TASK, frame->task_party);
		overflow |= settings.split_by_source &&
			    !copy_party(row, ROW_SOURCE, frame->source_party);
	}
	label->overflow = overflow;
	ONCE(label->id) = id;

	ONCE(cpu->in_maps)++;
	bpf_map_update_elem(&row_ids, &(__u64){ row_key(id, label->cpu) }, &row, BPF_ANY);
	ONCE(cpu->in_maps)--;
	return row;
}

RARE __u32 row_with_id(__u32 slot, __u64 id, __u32 grain, __u32 overflow)
{
	__u64 key = row_key(id, bpf_get_smp_processor_id());
	__u32 *known = bpf_map_lookup_elem(&row_ids, &key);
	__u32 row = known ? *known : 0;
	struct label *label = element(&labels, row);

	if (row && label && !(label->in_module && label->modules_freed != modules_freed))
		return row;
	return new_row(slot, id, grain, overflow);
}

/* Gives a frame its row at the finest grain for which there is room. */
RARE int assign_row(__u32 slot)
{
	struct cpu_state *cpu = this_cpu();
	struct frame *frame;
	bool refused, fine;
	__u64 id;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	refused = is_refused(frame);
	fine = !refused && is_split(frame->class);
	id = finest_id(frame);

	frame->row = row_with_id(
		slot, id, fine || frame->class == CLASS_SCHED ? GRAIN_FINE : GRAIN_WORK, false);
	if (frame->row)
		ONCE(*cache_entry(cpu, id)) = id ^ frame->row;
	if (!frame->row && fine && frame->class != CLASS_SCHED)
		frame->row = row_with_id(slot, frame->key, GRAIN_WORK, true);
	if (!frame->row) {
		id = mix(~0ULL, frame->class << 2 | refused << 1 | frame->is_part);
		frame->row = row_with_id(slot, id, GRAIN_CLASS, true);
	}
	if (!frame->row)
		COUNT_FAULT(cpu, unpaired);
	return 0;
}

HOT __u32 cached_row(struct cpu_state *cpu, __u64 id)
{
	__u64 row = ONCE(*cache_entry(cpu, id)) ^ id;

	if_seldom(row >= ROW_LIMIT)
		row = 0;
	return row;
}
