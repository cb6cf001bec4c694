// SPDX-License-Identifier: GPL-2.0
#include "collect/frames.h"

#include <bpf/bpf.h>

#include "collect/names.h"
#include "util/base.h"

#define PARKED_BATCH 64

static uint64_t forward_ns(uint64_t from_ns, uint64_t to_ns)
{
	return (int64_t)(to_ns - from_ns) > 0 ? to_ns - from_ns : 0;
}

static void add_frame(struct open_atoms *atoms, const struct frame *frame, uint64_t own_ns,
		      struct open_atom place)
{
	place.start_ns = frame->start_ns;
	place.key = frame->key;
	place.row = frame->row;
	place.class = frame->class;
	place.flags = frame->flags;
	place.ask_thread &= frame->level == LEVEL_THREAD;
	place.cpu_ns = forward_ns(frame->base_ns, own_ns);
	if (frame->flags & FRAME_MOVED)
		place.cpu_ns = forward_ns(frame->moved_ns, place.cpu_ns);
	*APPEND(atoms->all, atoms->count) = place;
}

/* Adds a context's frames, and gives the own clock of the task beneath them. */
static uint64_t add_frames(struct open_atoms *atoms, const struct context *context,
			   const struct frame *frames, uint64_t now_ns, struct open_atom place)
{
	uint64_t own_ns = now_ns;

	for (int level = 0; level < LEVEL_NONE; level++)
		own_ns -= context->spent_ns[level];
	if (context->thread.pid)
		place.thread = names_task(&context->thread);
	for (uint32_t slot = MIN(context->depth, MAX_DEPTH); slot--;) {
		const struct frame *frame = &frames[slot];

		if (!frame->start_ns || frame->start_ns > now_ns || !frame->row)
			continue;
		add_frame(atoms, frame, own_ns, place);
		/* What it interrupted has had no time since. */
		if (!frame->is_part)
			own_ns -= forward_ns(frame->base_ns, own_ns);
	}
	return own_ns;
}

/* A frame is sound if it has the same start after the sums have been read as it had before. */
static void copy_cpu(const struct cpu_state *cpu, struct context *context,
		     struct frame frames[NR_FRAMES])
{
	uint64_t starts_ns[NR_FRAMES];

	for (int slot = 0; slot < NR_FRAMES; slot++) {
		starts_ns[slot] = LOAD(cpu->frames[slot].start_ns);
		if (starts_ns[slot])
			frames[slot] = cpu->frames[slot];
	}
	*context = cpu->context;
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	for (int slot = 0; slot < NR_FRAMES; slot++)
		frames[slot].start_ns =
			starts_ns[slot] == LOAD(cpu->frames[slot].start_ns) ? starts_ns[slot] : 0;
}

static void add_cpu(struct open_atoms *atoms, const struct cpu_state *cpu, uint64_t now_ns)
{
	struct open_atom place = { .cpu = (int)cpu->context.cpu };
	struct frame frames[NR_FRAMES];
	const struct frame *slice = &frames[SLICE];
	struct context context;
	uint64_t own_ns;

	copy_cpu(cpu, &context, frames);
	own_ns = add_frames(atoms, &context, frames, now_ns, place);
	if (slice->start_ns && slice->start_ns <= now_ns && !may_be_offline(&context, slice))
		add_frame(atoms, slice, own_ns, place);
}

static void add_parked(struct open_atoms *atoms, int map, uint64_t now_ns)
{
	static struct parked states[PARKED_BATCH];
	uint32_t tids[PARKED_BATCH], position;
	int err = 0;

	for (uint32_t *from = NULL; !err; from = &position) {
		uint32_t count = PARKED_BATCH;

		err = bpf_map_lookup_batch(map, from, &position, tids, states, &count, NULL);
		for (uint32_t i = 0; i < count && (!err || err == -ENOENT); i++) {
			const struct context *context = &states[i].context;
			struct open_atom place = { .cpu = (int)context->cpu,
						   .ask_thread = !context->depth ||
								 context->role == ROLE_WORKER,
						   .parked = true,
						   .thread.pid = (int)tids[i] };

			if (context->depth)
				add_frames(atoms, context, states[i].frames,
					   MIN(now_ns, context->paused_ns), place);
			else
				*APPEND(atoms->all, atoms->count) = place;
		}
	}
}

static int compare_atoms(const void *left, const void *right)
{
	const struct open_atom *a = left, *b = right;
	int order = COMPARE(a->start_ns, b->start_ns) ?: COMPARE(a->key, b->key);

	/* Only marks for adoption have no start, and two CPUs can share one by chance. */
	return order ?: a->row ? COMPARE(a->row, b->row) : COMPARE(a->thread.pid, b->thread.pid);
}

static void add_cpus(struct open_atoms *atoms, const struct tracer *tracer, uint64_t now_ns)
{
	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++)
		add_cpu(atoms, tracer_cpu(tracer, cpu), now_ns);
}

static struct open_atoms sorted(struct open_atoms atoms)
{
	size_t kept = 1;

	if (!atoms.count)
		return atoms;
	qsort(atoms.all, atoms.count, sizeof(*atoms.all), compare_atoms);
	for (size_t i = 1; i < atoms.count; i++)
		if (compare_atoms(&atoms.all[kept - 1], &atoms.all[i]))
			atoms.all[kept++] = atoms.all[i];
	atoms.count = kept;
	return atoms;
}

struct open_atoms frames_on_cpus(const struct tracer *tracer, uint64_t now_ns)
{
	struct open_atoms atoms = { 0 };

	add_cpus(&atoms, tracer, now_ns);
	return sorted(atoms);
}

/* The CPUs are read on both sides of the parked atoms, or one that moved could be in neither. */
struct open_atoms frames_anywhere(const struct tracer *tracer, uint64_t now_ns)
{
	struct open_atoms atoms = { 0 };

	add_cpus(&atoms, tracer, now_ns);
	add_parked(&atoms, bpf_map__fd(tracer->bpf->maps.parked), now_ns);
	add_cpus(&atoms, tracer, now_ns);
	return sorted(atoms);
}

bool frames_include(const struct open_atoms *atoms, const struct open_atom *atom)
{
	return atoms->count &&
	       bsearch(atom, atoms->all, atoms->count, sizeof(*atom), compare_atoms);
}
