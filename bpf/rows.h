/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding an atom's row. Rows are handed out on first sight, and found again through a small cache
 * on each CPU, so the hot path looks up no hash map. Row 0 is never handed out, and never read.
 */
#pragma once

#include "bpf/actors.h"
#include "bpf/module_symbols.h"

MAP(ARRAY, rows, __u32, struct sums, 1, BPF_F_MMAPABLE);
MAP(HASH, row_ids, __u64, __u32, 1, 0);
MAP(ARRAY, row_actors, __u32, struct actor, 1, BPF_F_MMAPABLE);

struct {
	__uint(type, BPF_MAP_TYPE_QUEUE);
	__uint(max_entries, 1);
	__uint(value_size, sizeof(__u32));
} free_rows SEC(".maps");

__u64 rows_taken CACHE_ALIGNED; /* since the start */
struct row_counts rows_in_use;
__u32 modules_freed;

SLOW_PATH int clear_row_cache(__u32 cpu_id)
{
	struct cpu_state *cpu = element(&cpus, cpu_id);

	for (int i = 0; cpu && i < ROW_CACHE_LEN; i++)
		ONCE(cpu->row_cache[i]) = 0;
	return 0;
}

/* Another module may now put another function at the same address. */
SEC("?raw_tp/module_free")
int BPF_PROG(rows__watch_modules, struct module *module)
{
	if (settings.copies_modules)
		save_module_symbols(module, modules_freed);
	__sync_fetch_and_add(&modules_freed, 1);
	for (__u32 cpu = 0; cpu < settings.nr_cpus; cpu++)
		clear_row_cache(cpu);
	return 0;
}

INLINE struct sums *sums_of(struct frame *frame)
{
	return bpf_map_lookup_elem(&rows, &frame->row);
}

INLINE bool is_refused(const struct frame *frame)
{
	return (settings.task_wants & WANT_FILTER) && is_shown(frame->class) && !frame->task_actor;
}

/* The id of an atom's row when there is room for it. Without splits and filters it is the key. */
INLINE __u64 finest_id(const struct frame *frame)
{
	__u64 key = frame->key;

	if (is_refused(frame))
		return ~key;
	if (is_split(frame->class)) {
		key = mix(key, settings.task_wants ? frame->task_actor : 0);
		key = mix(key, settings.split_by_source ? frame->source_actor : 0);
	}
	return key;
}

INLINE void name_function(struct row_info *info)
{
	static const char format[] = "%ps";
	char *symbol = info->name.symbol;
	long size;

	info->in_module = true;
	info->modules_freed = modules_freed;
	if (!settings.has_snprintf)
		return; /* the collector polls for such rows, and names them */
	size = bpf_snprintf(symbol, SYMBOL_LEN, format, &info->name.func, sizeof(__u64));
	if (size < SYMBOL_LEN)
		info->in_module = symbol[bounded(size - 2, SYMBOL_LEN)] == ']';
}

/* The collector zeroes a row's actors when it frees the row. */
INLINE bool copy_actor(__u32 row, __u32 which, __u64 id)
{
	struct actor *actor = id ? bpf_map_lookup_elem(&actors, &id) : NULL;
	__u32 index = row * ROW_ACTORS + which;

	if (actor)
		bpf_map_update_elem(&row_actors, &index, actor, BPF_ANY);
	return actor || !id;
}

/* Where a row of this class and grain is counted. */
INLINE __u64 *row_count(enum work_class class, enum grain grain)
{
	__u64 index = grain == GRAIN_FINE && !is_user_task(class) ? SPLIT_ROWS : class;

	barrier_var(index);
	return &rows_in_use.of[index < SPLIT_ROWS ? index : SPLIT_ROWS];
}

/* Each class has a reserve of rows, so that no other can crowd it out. The rest are shared. */
SLOW_PATH int has_room(__u32 class, __u32 grain)
{
	__u64 limit = grain == GRAIN_FINE ? settings.max_fine_rows : settings.max_work_rows;
	bool has_reserve = grain == GRAIN_WORK || is_user_task(class);

	return grain == GRAIN_CLASS ||
	       (has_reserve && *row_count(class, grain) < settings.class_reserve) ||
	       rows_committed(&rows_in_use, settings.traced, settings.class_reserve) < limit;
}

/* A slice's text is its task's comm, except while the current task is being renamed. */
INLINE struct task_struct *task_of_slice(const struct frame *frame)
{
	struct task_struct *task = NULL;

	if (frame->number == (__u32)bpf_get_current_pid_tgid())
		return current_task();
	return (struct task_struct *)(frame->text - bpf_core_field_offset(task->comm));
}

/* As read_process(), but through no variable: this is the deepest call, with no stack to spare. */
INLINE void note_process(struct task_id *id, struct task_struct *task)
{
	bpf_core_read(&id->pid, sizeof(id->pid), &task->tgid);
	bpf_core_read(id->words, sizeof(void *), &task->group_leader);
	task = (struct task_struct *)id->words[0];
	bpf_core_read(id->comm, sizeof(id->comm), &task->comm);
}

INLINE void fill_row_info(struct row_info *info, __u32 row, struct frame *frame, enum grain grain)
{
	info->name.class = frame->class;
	info->name.is_other = grain == GRAIN_CLASS;
	info->is_part = frame->is_part;
	info->grain = grain;
	info->key = frame->key;
	info->since_ns = bpf_ktime_get_ns();
	info->hidden = is_refused(frame);
	if (grain != GRAIN_CLASS) {
		__sync_fetch_and_add(row_count(frame->class, grain), 1);
		info->name.func = frame->func;
		info->name.number = frame->number;
		if (frame->text)
			bpf_probe_read_kernel_str(info->name.text, TEXT_LEN, (void *)frame->text);
		if (frame->func)
			name_function(info);
		if (settings.tasks_by_pid && is_user_task(frame->class))
			note_process(&info->process, task_of_slice(frame));
	}
	if (grain == GRAIN_FINE && is_split(frame->class)) {
		info->overflow |=
			settings.task_wants && !copy_actor(row, ROW_TASK, frame->task_actor);
		info->overflow |= settings.split_by_source &&
				  !copy_actor(row, ROW_SOURCE, frame->source_actor);
	}
}

SLOW_PATH __u32 new_row(__u32 slot, __u64 id, __u32 grain, __u32 overflow)
{
	struct cpu_state *cpu = this_cpu();
	struct row_info *info;
	__u32 row = 0;

	if (!cpu || !begin_locking(cpu))
		return 0;
	bpf_map_pop_elem(&free_rows, &row);
	info = element(&row_infos, row);
	if (row && info) {
		__sync_fetch_and_add(&rows_taken, 1);
		info->cpu = cpu->context.cpu;
		info->parent = frame_at(cpu, slot - 1)->row;
		info->overflow = overflow;
		fill_row_info(info, row, frame_at(cpu, slot), grain);
		ONCE(info->id) = id;
		bpf_map_update_elem(&row_ids, &(__u64){ row_key(id, info->cpu) }, &row, BPF_ANY);
	}
	end_locking(cpu);
	return row;
}

SLOW_PATH __u32 row_with_id(__u32 slot, __u64 id, __u32 grain, __u32 overflow)
{
	__u64 key = row_key(id, bpf_get_smp_processor_id());
	__u32 *known = bpf_map_lookup_elem(&row_ids, &key);
	struct cpu_state *cpu = this_cpu();
	__u32 row = known ? *known : 0;
	struct row_info *info = element(&row_infos, row);

	if (row && info && !(info->in_module && info->modules_freed != modules_freed))
		return row;
	return cpu && has_room(frame_at(cpu, slot)->class, grain)
		       ? new_row(slot, id, grain, overflow)
		       : 0;
}

/*
 * The id of a class's "(other)" row. A row's updates are not atomic, so atoms that can interrupt
 * each other, such as a soft and a hard hrtimer, must not share one.
 */
INLINE __u64 other_row_id(const struct cpu_state *cpu, const struct frame *frame)
{
	__u64 kind = frame->class << 2 | is_refused(frame) << 1 | frame->is_part;

	return mix(~0ULL, kind << 2 | (frame->level == LEVEL_HARD) << 1 | in_nmi(cpu));
}

/* Gives a frame its row, at the finest grain for which there is room. */
SLOW_PATH int assign_row(__u32 slot)
{
	struct cpu_state *cpu = this_cpu();
	bool split, is_task;
	struct frame *frame;
	__u64 id;

	if (!cpu)
		return 0;
	frame = frame_at(cpu, slot);
	split = !is_refused(frame) && is_split(frame->class);
	is_task = is_user_task(frame->class);
	id = finest_id(frame);

	frame->row = row_with_id(slot, id, split || is_task ? GRAIN_FINE : GRAIN_WORK, false);
	if (frame->row)
		ONCE(*cache_entry(cpu, id)) = id ^ frame->row;
	if (!frame->row && split && !is_task)
		frame->row = row_with_id(slot, frame->key, GRAIN_WORK, true);
	if (!frame->row)
		frame->row = row_with_id(slot, other_row_id(cpu, frame), GRAIN_CLASS, true);
	if (!frame->row)
		COUNT_FAULT(cpu, unpaired);
	return 0;
}

INLINE __u32 cached_row(struct cpu_state *cpu, __u64 id)
{
	__u64 row = ONCE(*cache_entry(cpu, id)) ^ id;

	if_unlikely(row >= ROW_LIMIT)
		row = 0;
	return row;
}
