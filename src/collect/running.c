// SPDX-License-Identifier: GPL-2.0
#include "collect/running.h"

#include <bpf/bpf.h>
#include <string.h>

#include "util/base.h"

/* Finding a stack means walking every task, which is worth it only for an atom that is stuck. */
#define STUCK_NS (100 * NS_PER_MS)
#define PARKED_BATCH 64

struct open_atom {
	uint64_t start_ns;
	uint64_t key;
	uint64_t cpu_ns;
	uint32_t row; /* 0 for a worker that is marked for adoption */
	int cpu;
	uint8_t class;
	uint8_t flags;
	bool in_worker;
	bool parked;
	struct task thread;
};

struct open_atoms {
	struct open_atom *all;
	size_t count;
};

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
	place.in_worker = frame->class == CLASS_WORKQUEUE && !frame->is_part;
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
	if (slice->start_ns && slice->start_ns <= now_ns)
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
						   .in_worker = true,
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

	if (a->start_ns != b->start_ns)
		return a->start_ns < b->start_ns ? -1 : 1;
	if (a->thread.pid != b->thread.pid)
		return a->thread.pid - b->thread.pid;
	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return a->thread.pid ? 0 : a->cpu - b->cpu;
}

static int compare_sleepers(const void *left, const void *right)
{
	const struct sleeper *a = left, *b = right;

	return (int)a->item.thread.pid - (int)b->item.thread.pid;
}

struct sleepers {
	struct sleeper *all; /* NULL until needed */
	size_t count;
};

static const struct sleeper *find_sleeper(struct sleepers *sleepers, const struct tracer *tracer,
					  int tid)
{
	struct sleeper wanted = { .item.thread.pid = tid };

	if (!sleepers->all) {
		sleepers->all = tracer_iterate(tracer->sleepers_link, &sleepers->count);
		sleepers->count /= sizeof(wanted);
		qsort(sleepers->all, sleepers->count, sizeof(wanted), compare_sleepers);
	}
	return bsearch(&wanted, sleepers->all, sleepers->count, sizeof(wanted), compare_sleepers);
}

static void add_flight(struct ledger *ledger, struct interval *interval,
		       const struct open_atom *atom, struct sleepers *sleepers, uint64_t now_ns)
{
	const struct tracer *tracer = ledger->tracer;
	bool at_least = !atom->row || (atom->flags & FRAME_UNTIMED);
	struct flight flight = {
		.state = FLIGHT_RUNNING,
		.count = 1,
		.age_ns = now_ns - (at_least ? tracer->since_ns : atom->start_ns),
		.at_least = at_least,
		.cpu = atom->cpu,
		.thread = atom->thread,
	};
	const struct sleeper *sleeper = NULL;

	if (atom->parked && (at_least || flight.age_ns > STUCK_NS))
		sleeper = find_sleeper(sleepers, tracer, atom->thread.pid);
	/* The worker itself knows best: it may have been adopted late, or its exit been missed. */
	if (sleeper ? atom->in_worker && !sleeper->item.name.func : !atom->row)
		return;

	if (atom->row) {
		flight.work = work_under(ledger->accounts[atom->row].work, 0);
	} else {
		struct name name = sleeper->item.name;

		name.class = CLASS_WORKQUEUE;
		flight.work = names_work(ledger->names, &name);
		flight.cpu = sleeper->item.cpu;
		flight.thread = names_task(&sleeper->item.thread);
	}
	if (sleeper)
		flight.stack = symbols_stack(&ledger->names->symbols, sleeper->stack);
	interval_add_flight(interval, &flight);
	work_release(flight.work);
	free(flight.stack);
}

static bool is_on_a_cpu(const struct tracer *tracer, int tid)
{
	for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++)
		if (LOAD(tracer->cpus[cpu].context.thread.pid) == (uint32_t)tid)
			return true;
	return false;
}

/* Credits an atom's CPU time, and says whether it is one to list. */
static bool account_for(struct ledger *ledger, const struct open_atom *atom)
{
	const struct settings *settings = &ledger->tracer->settings;
	const struct account *account;

	if (!atom->row)
		return (settings->shown & CLASS_BIT(CLASS_WORKQUEUE)) &&
		       !(settings->task_wants & WANT_FILTER) &&
		       !is_on_a_cpu(ledger->tracer, atom->thread.pid);
	account = ledger_account(ledger, atom->row);
	if (!account)
		return false;
	ledger_add_running(ledger, atom->row, atom->cpu_ns);
	return account->shown && atom->class != CLASS_SCHED;
}

void running_read(struct ledger *ledger, struct interval *interval, uint64_t now_ns)
{
	const struct tracer *tracer = ledger->tracer;
	struct sleepers sleepers = { 0 };
	struct open_atoms atoms = { 0 };

	/*
	 * An atom that is switched while this reads may be seen twice, or not at all. So the CPUs
	 * are read on both sides of the parked atoms, and repeats are skipped.
	 */
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t cpu = 0; cpu < tracer->settings.nr_cpus; cpu++)
			add_cpu(&atoms, &tracer->cpus[cpu], now_ns);
		if (!pass)
			add_parked(&atoms, bpf_map__fd(tracer->bpf->maps.parked), now_ns);
	}
	if (atoms.count)
		qsort(atoms.all, atoms.count, sizeof(*atoms.all), compare_atoms);
	for (size_t i = 0; i < atoms.count; i++) {
		const struct open_atom *atom = &atoms.all[i];

		if ((!i || compare_atoms(atom - 1, atom)) && account_for(ledger, atom) && interval)
			add_flight(ledger, interval, atom, &sleepers, now_ns);
	}
	free(atoms.all);
	free(sleepers.all);
}
