// SPDX-License-Identifier: GPL-2.0
#include "collect/profiles.h"

#include <uthash.h>

#include "collect/frames.h"
#include "collect/payloads.h"
#include "collect/stacks.h"
#include "util/base.h"

#define TAKE(lvalue) (LOAD(lvalue) ? __atomic_exchange_n(&(lvalue), 0, __ATOMIC_SEQ_CST) : 0)

/* An atom may end just after its verdict's slot was passed, so it gets a few readings more. */
#define READINGS_TO_HOLD 3

struct slot_state {
	bool is_named;
	bool is_retired; /* the hooks can no longer find it, but one may still be adding to it */
	char *stack;
};

/* The stacks of one atom that may yet turn out to be slow. */
struct held_atom {
	uint64_t id;
	struct profile *profile;
	const struct work *work; /* set once it is known to have been slow */
	int cpu;
	int readings_left;
	UT_hash_handle hh;
};

static const enum profile_figure figures[NR_STACK_KINDS] = {
	[STACK_SAMPLED] = PROFILE_CPU, [STACK_SAMPLED_AT_TICK] = PROFILE_CPU,
	[STACK_SLEPT] = PROFILE_SLEEP, [STACK_PREEMPTED] = PROFILE_SLEEP,
	[STACK_HELD] = PROFILE_DELAY,
};

/* Sleeps are exact, and make their own width. The other two get theirs from the row. */
static void add_entry(struct profile **profile, enum stack_kind kind, struct profile_entry entry,
		      uint64_t count)
{
	if (figures[kind] == PROFILE_SLEEP) {
		entry.count = count;
		profile_put(profile, PROFILE_SLEEP, &entry);
	} else {
		entry.samples = count;
		profile_weigh(profile, figures[kind], &entry);
	}
}

void profile_read_row(struct tracer *tracer, uint32_t index, struct row *row)
{
	struct row_profile *sums;

	if (!tracer->settings.nr_stack_slots)
		return;
	sums = &tracer->row_profiles[index];
	for (enum stack_kind kind = 0; kind < STACK_SLOW_ATOM; kind++) {
		struct profile_entry lost = { .stack = NOT_SAMPLED "\n",
					      .ns = TAKE(sums->lost_ns[kind]) };

		if (lost.ns)
			add_entry(&row->profile, kind, lost, 0);
	}
	profile_widen(&row->profile, PROFILE_CPU, TAKE(sums->slow_cpu_ns));
	profile_widen(&row->profile, PROFILE_DELAY, TAKE(sums->slow_delay_ns));
}

void profile_clear_row(struct tracer *tracer, uint32_t index)
{
	if (tracer->settings.nr_stack_slots)
		tracer->row_profiles[index] = (struct row_profile){ 0 };
}

void profiles_open(struct profiles *profiles, struct row_reader *reader)
{
	const struct settings *settings = &reader->tracer->settings;

	*profiles = (struct profiles){ .reader = reader };
	if (settings->nr_stack_slots)
		profiles->slots = xcalloc(settings->nr_stack_slots, sizeof(*profiles->slots));
}

static struct held_atom *hold_atom(struct profiles *profiles, uint64_t id)
{
	struct held_atom *atom;

	HASH_FIND(hh, profiles->held_atoms, &id, sizeof(id), atom);
	if (!atom) {
		atom = xcalloc(1, sizeof(*atom));
		atom->id = id;
		HASH_ADD(hh, profiles->held_atoms, id, sizeof(atom->id), atom);
	}
	atom->readings_left = READINGS_TO_HOLD;
	return atom;
}

static void drop_atom(struct profiles *profiles, struct held_atom *atom)
{
	/* NOLINTNEXTLINE(clang-analyzer-*): it is in the table */
	HASH_DEL(profiles->held_atoms, atom);
	profile_free(atom->profile);
	work_release(atom->work);
	free(atom);
}

void profiles_close(struct profiles *profiles)
{
	struct held_atom *atom, *next;

	if (!profiles->slots)
		return;
	for (uint32_t i = 0; i < profiles->reader->tracer->settings.nr_stack_slots; i++)
		free(profiles->slots[i].stack);
	free(profiles->slots);
	HASH_ITER(hh, profiles->held_atoms, atom, next)
		drop_atom(profiles, atom);
}

static char *name_stack(struct profiles *profiles, const struct stack_key *key,
			enum work_class class)
{
	struct raw_stack raw = { key->frames, PROFILE_FRAMES, stacks_origin(key->kind),
				 key->modules_freed };

	return stacks_of_kind(&profiles->reader->names->symbols, &raw, key->kind, class)
		       ?: xstrdup(NOT_SAMPLED "\n");
}

static void add_slot(struct profiles *profiles, struct interval *interval, uint32_t index,
		     uint64_t ns, uint64_t count)
{
	const struct stack_key *key = &profiles->reader->tracer->stack_keys[index];
	const struct row_state *row = row_reader_state(profiles->reader, key->row);
	struct held_atom *atom = key->atom ? hold_atom(profiles, key->atom) : NULL;
	struct slot_state *state = &profiles->slots[index];
	struct profile_entry entry = { .ns = ns };

	if (!row || !row->shown)
		return;
	if (key->kind == STACK_SLOW_ATOM) {
		if (atom && !atom->work) {
			atom->work = work_hold(row->work);
			atom->cpu = row->cpu;
		}
		return;
	}
	if (key->kind == STACK_HELD) {
		const struct work *holder = actors_holder(&profiles->reader->actors, key->holder);

		entry.holder = holder ? holder->blame.source : (struct source){ 0 };
		entry.stack = holder ? holder->blame.source_stack : NULL;
	} else {
		state->stack = state->stack ?: name_stack(profiles, key, row->work->class);
		entry.stack = state->stack;
	}
	add_entry(atom ? &atom->profile : &interval_row(interval, row->work, row->cpu)->profile,
		  key->kind, entry, count);
}

/* A slot that has been idle for one reading is retired, and at the next it is freed. */
static void read_slot(struct profiles *profiles, struct interval *interval, uint32_t index)
{
	const struct tracer *tracer = profiles->reader->tracer;
	const struct stack_key *key = &tracer->stack_keys[index];
	struct stack_slot *slot = &tracer->stack_slots[index];
	struct slot_state *state = &profiles->slots[index];
	uint64_t count, ns;

	if (!state->is_named && LOAD(slot->id) != stack_id(key, hash_frames(key)))
		return;
	state->is_named = true;
	count = TAKE(slot->count);
	ns = TAKE(slot->ns);
	if (count || ns)
		add_slot(profiles, interval, index, ns, count);
	if (state->is_retired) {
		free(state->stack);
		*state = (struct slot_state){ 0 };
		__atomic_fetch_sub(&slot->claim, 1, __ATOMIC_SEQ_CST);
	} else if (!count || key->atom) {
		STORE(slot->id, 0);
		state->is_retired = true;
	}
}

/* Gives the stacks of slow atoms to their rows, and forgets the atoms that have ended. */
static void settle_atoms(struct profiles *profiles, struct interval *interval, uint64_t now_ns)
{
	struct open_atoms open = frames_anywhere(profiles->reader->tracer, now_ns);
	struct held_atom *atom, *next;

	for (size_t i = 0; i < open.count; i++)
		hold_atom(profiles, atom_id(open.all[i].start_ns, open.all[i].class));
	free(open.all);
	HASH_ITER(hh, profiles->held_atoms, atom, next) {
		if (atom->work && atom->profile) {
			profile_add(&interval_row(interval, atom->work, atom->cpu)->profile,
				    atom->profile);
			profile_free(atom->profile);
			atom->profile = NULL;
		}
		if (!--atom->readings_left)
			drop_atom(profiles, atom);
	}
}

static bool has_lost_stacks(const struct row_profile *sums)
{
	for (enum stack_kind kind = 0; kind < NR_STACK_KINDS; kind++)
		if (LOAD(sums->lost_ns[kind]))
			return true;
	return false;
}

void profiles_read(struct profiles *profiles, struct interval *interval, uint64_t now_ns)
{
	struct row_reader *reader = profiles->reader;

	if (!profiles->slots)
		return;
	for (uint32_t i = 0; i < reader->tracer->settings.nr_stack_slots; i++)
		if (LOAD(reader->tracer->stack_slots[i].id) || profiles->slots[i].is_retired)
			read_slot(profiles, interval, i);
	for (uint32_t row = 1; row < reader->nr_states; row++) {
		const struct row_state *state = &reader->states[row];
		struct row_profile *sums = &reader->tracer->row_profiles[row];

		if (LOAD(sums->delay_samples))
			STORE(sums->delay_samples, 0);
		/* A row's payloads are read when an atom has ended, which may be never. */
		if (state->shown && has_lost_stacks(sums))
			profile_read_row(reader->tracer, row,
					 interval_row(interval, state->work, state->cpu));
	}
	if (profiles->held_atoms)
		settle_atoms(profiles, interval, now_ns);
}

void profiles_finish(const struct profiles *profiles, struct interval *interval)
{
	bool whole_rows;

	if (!profiles->slots)
		return;
	whole_rows = !profiles->reader->tracer->settings.profiles_only_slow;
	for_each_row(row, interval) {
		profile_widen(&row->profile, PROFILE_CPU, whole_rows ? row->cpu_ns : 0);
		profile_widen(&row->profile, PROFILE_DELAY, whole_rows ? row->delay.total_ns : 0);
	}
}
